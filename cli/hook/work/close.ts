import { type Call, firstCall } from "@/cli/hook/call";
import type { Conversation, Piece } from "@/cli/hook/conversation";
import type { Checkout } from "@/client/evidence/checkout";
import { type CallOptions, hasCode, type WorkView } from "@/client/index";
import { readTracked } from "@/client/signing/tracked-runs";
import { watchFrom } from "./piece";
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
  const watch = await watchFrom(checkout, "end", readTracked(checkout, run.id)?.baseline);
  conversation.save({ work: undefined, transcript: undefined, since, watch });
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
