import type { WorkAnswer } from "@/cli/hook/agent";
import { type Call, firstCall } from "@/cli/hook/call";
import type { Conversation, Piece } from "@/cli/hook/conversation";
import { paragraphs } from "@/cli/output/run-text";
import type { Checkout } from "@/client/evidence/checkout";
import { type CallOptions, hasCode, hasEnded, type WorkView } from "@/client/index";
import { ONCE, trackedFor } from "@/client/signing/known-runs";
import { workResult } from "@/client/signing/result";
import { closeTurn } from "@/client/signing/start";
import { readTracked } from "@/client/signing/tracked-runs";
import { newsFor, PLAN_NOT_ACCEPTED, statusLine } from "./notices";
import { reopenCheckout, standingOf, watchFrom } from "./piece";
import { wordsKnownTo } from "./words";

/** What the user has typed and no validator has read belongs to the next piece of work. */
export async function closePiece(
  conversation: Conversation,
  checkout: Checkout,
  view: WorkView,
): Promise<void> {
  const { run, signature, attempts } = view;
  const directions = run.directions.slice(0, signature ? attempts.at(-1)?.directions : undefined);
  const since = wordsKnownTo({ directions }, conversation.state.work?.asked ?? 0);
  // The agent may have had it signed itself, and gone on.
  if (run.status === "completed") await closeTurn(checkout, run.id);
  const watch = await watchFrom(checkout, "end", readTracked(checkout, run.id)?.baseline);
  const signed = signature ? conversation.state.work : undefined;
  conversation.subAgents.clear();
  conversation.save({ work: undefined, transcript: undefined, since, watch, signed });
}

/** Takes the last piece of work up again if its signature was revoked. The user is waiting, so this asks only once. */
export async function reopenIfRevoked(call: Call, conversation: Conversation): Promise<void> {
  const { signed, work, turn } = conversation.state;
  if (!signed || work || turn) return;
  const view = await call.client.getWork(signed.run, {}, ONCE).catch(() => undefined);
  if (!view || view.signature) return;
  conversation.save({ signed: undefined, news: undefined });
  trackedFor(await reopenCheckout(call, conversation, signed.root), view);
  conversation.save({ work: { ...signed, told: undefined }, watch: undefined });
}

/** A run that the server no longer has is given up, so that its conversation is told so only once. */
export async function readWork(call: Call, conversation: Conversation, piece: Piece, limits?: CallOptions) {
  try {
    const view = await firstCall(call, (options) =>
      call.client.getWork(piece.run, {}, { ...options, ...limits }),
    );
    call.link = view.run.url;
    return view;
  } catch (error) {
    if (hasCode(error, "not_found")) conversation.save({ work: undefined, since: piece.heard });
    throw error;
  }
}

/** What the user and the model must know of the run as a turn starts. */
export async function tellAtStart(
  call: Call,
  conversation: Conversation,
  checkout: Checkout,
  view: WorkView,
): Promise<WorkAnswer> {
  const { told, unaccepted } = conversation.state.work ?? {};
  const result = await workResult(call.client, checkout, view);
  const isNews = standingOf(view) !== told;
  if (hasEnded(view.run)) await closePiece(conversation, checkout, view);
  else conversation.saveWork({ told: standingOf(view) });
  return {
    line: isNews ? statusLine(result) : undefined,
    context: paragraphs(newsFor(result, isNews), unaccepted && !hasEnded(view.run) && PLAN_NOT_ACCEPTED),
  };
}
