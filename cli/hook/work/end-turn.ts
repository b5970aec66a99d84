import type { WorkAnswer } from "@/cli/hook/agent";
import { type Call, openForPerson } from "@/cli/hook/call";
import type { Conversation, Piece } from "@/cli/hook/conversation";
import { escalationIn, pauseIn } from "@/cli/hook/markers";
import type { TurnEnd } from "@/cli/hook/moments/moment";
import { catchUp } from "@/cli/hook/sub-agents/catch-up";
import { beforeItStops } from "@/cli/hook/sub-agents/notices";
import { isAtWork } from "@/cli/hook/sub-agents/sub-agent";
import { tellMainAgent, waitForSubAgents } from "@/cli/hook/sub-agents/turn-end";
import type { Checkout } from "@/client/evidence/checkout";
import { hasEnded, type WorkView } from "@/client/index";
import { workResult } from "@/client/signing/result";
import { closeTurn } from "@/client/signing/start";
import { accept, followCarriedPlan } from "./accept";
import { closePiece } from "./close";
import { judgeTurn } from "./judge-turn";
import { newsFor, paused, SUB_AGENTS_AT_WORK, sendBackFor, statusLine } from "./notices";
import { openPiece, standingOf } from "./piece";
import { beginPlanlessTurn, endPlanlessTurn } from "./planless";
import { readTranscriptWords, wordsKnownTo } from "./words";

export async function endTurn(
  call: Call,
  conversation: Conversation,
  given: TurnEnd,
): Promise<WorkAnswer | undefined> {
  if (!call.agent.readTurnEnd) return answerTurnEnd(call, conversation, given);
  const found = await call.agent.readTurnEnd(call.event);
  const { work, turn, ended } = conversation.state;
  if (!found || (found.id && found.id === ended)) return;
  // The user may stop those sub-agents, and then no event follows.
  if (found.pauses) return work || turn ? SUB_AGENTS_AT_WORK : undefined;
  const answer = await answerTurnEnd(call, conversation, { ...given, message: found.message });
  if (!answer?.sendBack) conversation.save({ ended: found.id });
  return answer;
}

async function answerTurnEnd(
  call: Call,
  conversation: Conversation,
  moment: TurnEnd,
): Promise<WorkAnswer | undefined> {
  const countPrompts = () => conversation.entries().filter(({ kind }) => kind === "prompt").length;
  if (await followCarriedPlan(call, conversation)) await accept(call, conversation, true);
  const prompts = countPrompts();
  const isFinishing = !pauseIn(moment.message) && !escalationIn(moment.message);
  if (moment.waits && isFinishing && (conversation.state.work || conversation.state.turn))
    await waitForSubAgents(call, conversation);
  const notice = conversation.state.work ? undefined : await endPlanlessTurn(call, conversation);
  const piece = conversation.state.work;
  if (!piece) return notice;

  const [checkout, tracked] = await openPiece(call, conversation, piece);
  const message = moment.message.slice(moment.accumulates ? piece.said : 0);
  const pause = pauseIn(message);
  readTranscriptWords(call, conversation);
  let answer: WorkAnswer | undefined;
  try {
    await catchUp(call, conversation, (one) => !(pause && moment.waits && isAtWork(one, Date.now())));
    const found = pause
      ? paused(pause)
      : ((escalationIn(message) ? undefined : beforeItStops(tellMainAgent(conversation))) ??
        (await judgeTurn(call, conversation, { piece, checkout, tracked, message })));
    answer = "run" in found ? await tell(call, conversation, checkout, piece, found) : found;
    if (answer.sendBack) conversation.log({ kind: "not_the_user", text: answer.sendBack });
    return answer;
  } finally {
    conversation.saveWork({ spoken_at: undefined, said: moment.message.length });
    // A message that was typed meanwhile starts its turn with no further event.
    const goesOn = Boolean(answer?.sendBack) || countPrompts() > prompts;
    if (conversation.state.work && !goesOn) await closeTurn(checkout, piece.run);
    if (!conversation.state.work && goesOn && call.flags.gate === "all")
      await beginPlanlessTurn(call, conversation, true);
  }
}

async function tell(
  call: Call,
  conversation: Conversation,
  checkout: Checkout,
  piece: Piece,
  view: WorkView,
): Promise<WorkAnswer> {
  const { run } = view;
  const result = await workResult(call.client, checkout, view);
  const isNews = standingOf(view) !== piece.told;
  const line = statusLine(result);
  if (hasEnded(run)) {
    await closePiece(conversation, checkout, view);
    conversation.save({ news: newsFor(result, true) });
    return { line };
  }
  conversation.saveWork({ told: standingOf(view), heard: wordsKnownTo(run, piece.asked) });
  if (isNews && run.waiting_on === "person") openForPerson(call, run.url);
  // Nothing is said twice, so every loop ends where the run's own bounds do.
  return { line, sendBack: isNews ? sendBackFor(result) : undefined };
}
