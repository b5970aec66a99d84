import type { Call } from "@/cli/hook/call";
import type { Conversation, Piece } from "@/cli/hook/conversation";
import { escalationIn } from "@/cli/hook/markers";
import { waitWhile } from "@/cli/hook/wait";
import type { Checkout } from "@/client/evidence/checkout";
import type { WorkView } from "@/client/index";
import { type Collected, collect, isAgentsTurn, submit } from "@/client/signing/collect";
import { sendBase } from "@/client/signing/start";
import type { TrackedRun } from "@/client/signing/tracked-runs";
import { hasFailed } from "@/server/protocol/work/terms";
import { readWork } from "./close";
import { nothingChanged, unchanged, type WorkAnswer } from "./notices";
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
  if (!isAgentsTurn(view)) return view;
  if (!tracked)
    throw new Error("This machine has lost the base of the run. Submit it with `countersign finish`.");
  if (!view.base) view = await sendBase(client, checkout, tracked);

  const last = view.attempts.at(-1);
  const isUntold = last !== undefined && hasFailed(last) && standingOf(view) !== piece.told;
  const escalate = escalationIn(message);
  if (isUntold && !escalate && view.validation?.validated_by.kind === "person") return view;
  const collected = await collect(checkout, tracked, view);
  if (!escalate) {
    const instead = withoutJudging(conversation, piece, view, collected);
    if (instead) return instead;
    if (isUntold && last.terms === collected.terms) return view;
  }
  const deadline = call.deadline - secondsLeft() * 1000 * LEFT_FOR_SENDING;
  return verdict(await submit(client, checkout, view, collected, { message, escalate, deadline }));
}

function withoutJudging(
  conversation: Conversation,
  piece: Piece,
  view: WorkView,
  { change, terms }: Collected,
) {
  if (change.files.length === 0) {
    conversation.saveWork({ nudged: true });
    return nothingChanged(view, change.signs, !piece.nudged && piece.spoken_at === undefined);
  }
  if (piece.spoken_at !== change.result) return undefined;
  // The user has spoken, and the agent has only talked. Unless that was a question, it may answer a pause or a failure.
  const isQuestion = /[?？؟]/.test(conversation.words().at(-1) ?? "");
  const mayBeDone = (piece.paused || view.attempts.length > 0) && !isQuestion && piece.rejudged !== terms;
  if (!mayBeDone) return unchanged(view, piece.paused);
  conversation.saveWork({ rejudged: terms });
  return undefined;
}
