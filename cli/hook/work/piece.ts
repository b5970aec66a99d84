import { existsSync } from "node:fs";
import { optionalText } from "@/cli/hook/agent";
import type { Call } from "@/cli/hook/call";
import type { Conversation, Piece } from "@/cli/hook/conversation";
import type { Checkout } from "@/client/evidence/checkout";
import type { Baseline } from "@/client/evidence/look";
import { takeSnapshot } from "@/client/evidence/snapshot";
import { hasCode, type WorkView } from "@/client/index";
import { findCheckout, requireCheckout } from "@/client/signing/find-checkout";
import { readTracked } from "@/client/signing/tracked-runs";
import { sha256 } from "@/server/protocol/digest";
import { messageOf, planText } from "@/server/protocol/text";

// What the steps of a piece of work share.

export const planningOf = ({ name }: Conversation) => `work:${name}`;

/** Agents trim a plan, or add a line feed, as they carry it into a cleared context. */
export const planPrint = (plan: string) => sha256(planText(plan).trim());

/** The checkout that the agent is in, or why its work cannot be observed there. */
export function checkoutOfEvent({ event, client }: Call): Promise<Checkout | string> {
  return findCheckout(optionalText(event.cwd) ?? process.cwd(), client.connection());
}

/** Where the work began, wherever the agent has gone since. If that is gone or turned off, it is given up, once. */
export async function reopenCheckout(
  { client }: Call,
  conversation: Conversation,
  root: string,
): Promise<Checkout> {
  try {
    if (!existsSync(root)) throw new Error(`${root} is gone.`);
    return await requireCheckout(root, client.connection());
  } catch (error) {
    conversation.save({ work: undefined, offer: undefined, turn: undefined, watch: undefined });
    throw new Error(`${messageOf(error)} This work is no longer followed.`);
  }
}

export async function openPiece(call: Call, conversation: Conversation, { root, run }: Piece) {
  const checkout = await reopenCheckout(call, conversation, root);
  return [checkout, readTracked(checkout, run)] as const;
}

/** Changes whenever there is something new to say about a run. */
export function standingOf({ run, attempts, repeats, waivers, item_waivers }: WorkView): string {
  const verdicts = attempts.at(-1)?.verdicts.length;
  const counts = [
    attempts.length,
    verdicts,
    repeats,
    waivers.length + item_waivers.length,
    run.decisions.length,
  ];
  return [run.status, run.phase, run.waiting_on, ...counts].join();
}

/** Ends a run that another has replaced. One that waits for a model or a person is left to them. */
export async function retire({ client }: Call, id: string, reason: string): Promise<void> {
  try {
    const run = await client.getRun(id);
    if (run.waiting_on === "agent") await client.stopTrace(run.root_trace_id, { reason });
  } catch (error) {
    if (!hasCode(error, "not_allowed", "not_found")) throw error;
  }
}

/** Notes the working folder as it is, to tell later whether it has changed. */
export async function watchFrom(checkout: Checkout, after: "plan" | "end", baseline?: Baseline) {
  const { tree, filters } = await takeSnapshot(checkout, baseline?.filters);
  return { root: checkout.root, tree, filters, after };
}
