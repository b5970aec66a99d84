import type { WorkAnswer } from "@/cli/hook/agent";
import { authorOf, type Call, firstCall } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { HOW_TO_FINISH } from "@/cli/hook/markers";
import { beginTurn } from "@/client/evidence/baseline";
import { describeCheckout, openCheckout } from "@/client/evidence/checkout";
import type { Baseline } from "@/client/evidence/look";
import { look } from "@/client/evidence/look";
import { snapshot } from "@/client/evidence/snapshot";
import { markStarted, takeBase } from "@/client/signing/start";
import { trackedRuns } from "@/client/signing/tracked-runs";
import { headline, messageOf } from "@/server/protocol/text";
import { unsignedChanges } from "./notices";
import { checkoutOfEvent, reopenCheckout } from "./piece";
import { requestOf } from "./words";

// Turns that follow no accepted plan.

/** In mode `all`. A turn that was interrupted keeps its base. */
export async function beginPlanlessTurn(
  call: Call,
  conversation: Conversation,
  spoke: boolean,
): Promise<WorkAnswer> {
  const checkout = await checkoutOfEvent(call).catch(messageOf);
  const { turn, unobserved } = conversation.state;
  if (typeof checkout === "string") {
    conversation.save({ unobserved: checkout });
    return {
      line: unobserved === checkout ? undefined : `Countersign: work here is not signed. ${checkout}`,
    };
  }
  if (turn?.root === checkout.root) {
    if (spoke) conversation.save({ turn: { ...turn, spoken_at: await snapshot(checkout, turn.baseline) } });
  } else {
    const asksServer = trackedRuns(checkout).some(({ ended }) => !ended);
    if (asksServer) await firstCall(call, (options) => call.client.health(options));
    const taken = await takeBase(call.client, checkout);
    const baseline = await beginTurn(checkout, taken.baseline);
    conversation.subAgents.clear();
    conversation.save({
      turn: { ...taken, baseline, root: checkout.root, from: baseline.seen },
      watch: undefined,
    });
  }
  return { context: `If you change files: ${HOW_TO_FINISH}` };
}

/** Makes a run of a turn that has changed files. */
export async function endPlanlessTurn(
  call: Call,
  conversation: Conversation,
): Promise<WorkAnswer | undefined> {
  if (!conversation.state.turn) return warnOfUnsignedChanges(conversation);
  const { root, from, baseline: earlier } = conversation.state.turn;
  const { baseline } = await look(await reopenCheckout(call, conversation, root), earlier);
  const hasChanged = baseline.seen !== from && baseline.seen !== baseline.base;
  if (hasChanged) await startPlanlessRun(call, conversation, baseline);
  if (conversation.state.work) return;
  conversation.subAgents.clear();
  conversation.save({ turn: undefined });
  return hasChanged ? unsignedChanges("Files have changed with no request from you") : undefined;
}

/** Starts none where the user has asked for nothing. */
export async function startPlanlessRun(
  call: Call,
  conversation: Conversation,
  latest?: Baseline,
): Promise<void> {
  const { request, asked } = requestOf(conversation);
  if (!conversation.state.turn || !request) return;
  const { root, from: _, spoken_at, ...taken } = conversation.state.turn;
  const checkout = await reopenCheckout(call, conversation, root);
  const run = {
    ...{ scope: "tasks" as const, request, title: headline(request.split("\n\n").at(-1) ?? request) },
    ...{ author: authorOf(call), repository: root, checkout: await describeCheckout(checkout) },
    // If the hook is killed after this call, or another runs beside it, they find the same run.
    external_id: `${conversation.name}:${asked}`,
  };
  const { id } = await firstCall(call, (options) => call.client.createRun(run, options));
  markStarted(checkout, { id, ...taken, baseline: latest ?? taken.baseline });
  conversation.save({
    turn: undefined,
    signed: undefined,
    work: { run: id, root, asked, heard: asked, spoken_at },
  });
}

async function warnOfUnsignedChanges(conversation: Conversation): Promise<WorkAnswer | undefined> {
  const { watch, offer } = conversation.state;
  const checkout = watch && (await openCheckout(watch.root).catch(() => undefined));
  if (!watch || (checkout && (await snapshot(checkout, watch)) === watch.tree)) return;
  conversation.save({ watch: undefined });
  if (!checkout) return;
  if (offer)
    return unsignedChanges("Files have changed under a plan that was not accepted at its prompt", offer.run);
  return unsignedChanges(
    watch.after === "plan"
      ? "Files have changed under a plan that was not approved"
      : "Files have changed since the last run ended",
  );
}
