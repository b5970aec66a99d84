import type { WorkAnswer } from "@/cli/hook/agent";
import { authorOf, type Call, showWaiting } from "@/cli/hook/call";
import type { Conversation, Piece } from "@/cli/hook/conversation";
import { doneIn, escalationIn } from "@/cli/hook/markers";
import { waitWhile } from "@/cli/hook/wait";
import type { Checkout } from "@/client/evidence/checkout";
import type { WorkView } from "@/client/index";
import { collect, submit, takesEvidence } from "@/client/signing/collect";
import { sendBase } from "@/client/signing/start";
import type { TrackedRun } from "@/client/signing/tracked-runs";
import { hasFailed } from "@/server/protocol/work/terms";
import { readWork } from "./close";
import { nothingChanged, notSigned, PLAN_NOT_ACCEPTED, unchanged } from "./notices";
import { standingOf } from "./piece";
import { sendDirections } from "./words";

type Turn = { piece: Piece; checkout: Checkout; tracked: TrackedRun | undefined; message: string };

/** The checks leave this share of the hook's time, so that their results are sent. */
const LEFT_FOR_SENDING = 0.1;

/** Submits the turn's work, if that is called for. Gives the run as it then stands, or what to say instead. */
export async function judgeTurn(
  call: Call,
  conversation: Conversation,
  turn: Turn,
): Promise<WorkView | WorkAnswer> {
  const { client } = call;
  const { piece, checkout, tracked, message } = turn;
  const secondsLeft = () => (call.deadline - Date.now()) / 1000;
  const verdict = (view: WorkView) =>
    waitWhile<WorkView>(
      client.waitForWork,
      view,
      secondsLeft(),
      ({ run }) => run.waiting_on === "model" && run.phase === "build",
    );

  // An earlier hook may have been killed while it waited.
  let view = await verdict(await readWork(call, conversation, piece));
  view = (await sendDirections(call, conversation, view.run, piece.asked)) ?? view;
  if (!takesEvidence(view)) return view;
  if (piece.unaccepted && !escalationIn(message)) return notSigned(PLAN_NOT_ACCEPTED, view.run.url);
  if (!tracked)
    throw new Error("This machine has lost the base of the run. Submit it with `countersign finish`.");
  if (!view.base) view = await sendBase(client, checkout, tracked);

  const last = view.attempts.at(-1);
  const isUntold = last !== undefined && hasFailed(last) && standingOf(view) !== piece.told;
  const escalate = escalationIn(message);
  if (isUntold && !escalate && view.validation?.validated_by.kind === "person") return view;
  const collected = await collect(checkout, tracked, view);
  if (!escalate) {
    const { files, signs, result } = collected.change;
    if (files.length === 0) {
      conversation.saveWork({ nudged: true });
      return nothingChanged(view, signs, !piece.nudged && piece.spoken_at === undefined);
    }
    // The user has spoken, and the agent has only talked.
    if (piece.spoken_at === result && !doneIn(message)) return unchanged(view);
    if (isUntold && last.terms === collected.terms) return view;
  }
  showWaiting(call);
  const deadline = call.deadline - secondsLeft() * 1000 * LEFT_FOR_SENDING;
  const author = authorOf(call, Date.parse(view.run.created_at));
  return verdict(await submit(client, checkout, view, collected, { message, author, escalate, deadline }));
}
