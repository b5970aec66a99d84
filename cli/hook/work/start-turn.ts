import type { WorkAnswer } from "@/cli/hook/agent";
import type { Call } from "@/cli/hook/call";
import type { Conversation, Piece } from "@/cli/hook/conversation";
import { HOW_TO_FINISH } from "@/cli/hook/markers";
import { paragraphs } from "@/cli/output/run-text";
import { beginTurn } from "@/client/evidence/baseline";
import { snapshot } from "@/client/evidence/snapshot";
import { saveTracked } from "@/client/signing/tracked-runs";
import { accept, followCarriedPlan } from "./accept";
import { readWork, reopenIfRevoked, tellAtStart } from "./close";
import { notSigned } from "./notices";
import { openPiece } from "./piece";
import { beginPlanlessTurn } from "./planless";
import { sendDirections } from "./words";

/** The user is waiting to be heard, and the turn's end tries again. */
const ANSWER_SECONDS = 5;
const RUN_IS_GONE = notSigned(
  "The server no longer finds this work's run. If you have logged in elsewhere, log in again and run `countersign finish`.",
);

export async function startTurn(
  call: Call,
  conversation: Conversation,
  accepts: boolean,
): Promise<WorkAnswer | undefined> {
  const [prompt, before] = conversation
    .entries()
    .filter((entry) => entry.kind === "prompt")
    .reverse();
  const joinsTurn = prompt?.turn !== undefined && prompt.turn === before?.turn;
  const carried = await followCarriedPlan(call, conversation);
  if (accepts && conversation.state.offer) return accept(call, conversation);
  if (carried) await accept(call, conversation, true);

  await reopenIfRevoked(call, conversation);
  const { work, news } = conversation.state;
  // The hook of the turn's end may be running, and the state is its to write.
  if (joinsTurn) {
    if (work) await passOn(call, conversation, work);
    return work && !conversation.state.work ? RUN_IS_GONE : undefined;
  }
  if (news) conversation.save({ news: undefined });
  const spoke = prompt?.text !== undefined;
  const answer = work && (await resumeWork(call, conversation, work, spoke));
  const isPlanless = call.flags.gate === "all" && !conversation.state.work;
  const planless = isPlanless ? await beginPlanlessTurn(call, conversation, spoke) : undefined;
  return {
    line: answer?.line ?? planless?.line,
    context: paragraphs(news, answer?.context, planless?.context),
  };
}

/** The run, with what the user has just said. Undefined where the server cannot be reached now. */
async function passOn(call: Call, conversation: Conversation, piece: Piece) {
  try {
    const view = await readWork(call, conversation, piece, { answerSeconds: ANSWER_SECONDS });
    return (await sendDirections(call, conversation, view.run, piece.asked)) ?? view;
  } catch {
    return undefined;
  }
}

async function resumeWork(
  call: Call,
  conversation: Conversation,
  piece: Piece,
  spoke: boolean,
): Promise<WorkAnswer> {
  const [checkout, tracked] = await openPiece(call, conversation, piece);
  if (tracked && !spoke) {
    // Within a turn, this is Countersign's own feedback or a sub-agent's notice.
    if (tracked.baseline.turnOpen) return {};
    // The agent's background command or schedule has woken it, and may have written files meanwhile.
    saveTracked(checkout, { ...tracked, baseline: { ...tracked.baseline, turnOpen: true } });
  } else if (tracked?.baseline.turnOpen === false) {
    const { baseline } = saveTracked(checkout, {
      ...tracked,
      baseline: await beginTurn(checkout, tracked.baseline),
    });
    conversation.saveWork({ spoken_at: baseline.seen });
  } else conversation.saveWork({ spoken_at: await snapshot(checkout, tracked?.baseline) });

  const view = await passOn(call, conversation, piece);
  if (view) return tellAtStart(call, conversation, checkout, view);
  return conversation.state.work ? { context: HOW_TO_FINISH } : RUN_IS_GONE;
}
