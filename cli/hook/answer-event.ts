import { createClient } from "@/client/index";
import { type JsonObject, messageOf } from "@/server/protocol/text";
import { type Agent, type AgentName, type Answer, optionalText, type WorkAnswer } from "./agent";
import { notesAfterApproval, notReviewed, STILL_BEING_WRITTEN, stoppedWaiting } from "./answer";
import { type Call, showWaiting } from "./call";
import { claude } from "./claude";
import { codex } from "./codex";
import { Conversation } from "./conversation";
import { copilot } from "./copilot";
import { countDeadEnd } from "./dead-ends";
import { gemini } from "./gemini";
import { MOMENTS } from "./moments/index";
import type { Moment } from "./moments/moment";
import { findEarlierRun, reviewPlan } from "./review-plan";
import { followSubAgent } from "./sub-agents/follow";
import { tellMainAgent } from "./sub-agents/turn-end";
import { acceptAtDialog, remindAfterNewContext } from "./work/accept";
import { endTurn } from "./work/end-turn";
import { notSigned, replyWith, together } from "./work/notices";
import { reviewPlanForWork } from "./work/plan";
import { startTurn } from "./work/start-turn";

const AGENTS: Record<AgentName, Agent> = { claude, codex, gemini, copilot };

const sessionOf = ({ name, presented, event }: Call) =>
  `${name}:${presented?.session ?? optionalText(event.session_id) ?? ""}`;

async function replyToPlan(answer: Answer, call: Call): Promise<JsonObject> {
  return call.agent.reply(countDeadEnd(call.identity ?? sessionOf(call), answer, call.auto), call);
}

function unlessInterrupted<Result>(
  call: Call,
  answer: Promise<Result>,
  instead: () => Result,
): Promise<Result> {
  const interrupted = call.agent.interrupted?.(call.event)?.then(instead);
  return Promise.race([answer, ...(interrupted ? [interrupted] : [])]);
}

async function gatePlan(call: Call): Promise<JsonObject> {
  const presented = await call.agent.readPlan(call.event);
  call.presented = presented;
  if (presented.unfinished) return replyToPlan(STILL_BEING_WRITTEN, call);
  showWaiting(call);
  async function review() {
    // A sub-agent's plan is a part of its parent's work.
    if (call.flags.gate !== "plans" && !call.event.agent_id) return reviewPlanForWork(call, presented);
    const identity = sessionOf(call);
    return reviewPlan(call, presented, { identity, earlier: await findEarlierRun(call, identity) });
  }
  return replyToPlan(await unlessInterrupted(call, review(), () => stoppedWaiting(call.link)), call);
}

async function notesOnAcceptance(call: Call): Promise<WorkAnswer | undefined> {
  const run = call.agent.takesNotesLater && (await findEarlierRun(call, sessionOf(call)));
  const context = run && notesAfterApproval(run);
  return context ? { context } : undefined;
}

async function followWork(call: Call, moment: Moment): Promise<WorkAnswer | undefined> {
  if (call.flags.gate === "plans") return notesOnAcceptance(call);
  const conversation = Conversation.of(call.name, call.event);
  switch (moment.kind) {
    case "dialog":
      return acceptAtDialog(call, conversation, moment);
    case "new_context":
      return remindAfterNewContext(call, conversation, moment.cleared);
    case "sub_agent":
      return unlessInterrupted(call, followSubAgent(call, conversation, moment.sighting), () => undefined);
    case "prompt":
      return together(
        await startTurn(call, conversation, moment.accepts === true),
        tellMainAgent(conversation),
      );
    case "turn_end":
      return unlessInterrupted(call, endTurn(call, conversation, moment), () =>
        notSigned("You stopped the wait.", call.link),
      );
  }
}

/** The answer to an event that calls for one. `fault` is what kept the event from being read or noted. */
export async function answerEvent(
  given: Pick<Call, "name" | "flags" | "event" | "deadline">,
  overdue: Promise<never>,
  fault: unknown,
): Promise<JsonObject | undefined> {
  const { name, flags, event } = given;
  const call: Call = { ...given, agent: AGENTS[name], auto: Boolean(flags.auto), client: createClient() };
  let isPlan = !flags.warn;
  let isSighting = false;
  async function answer() {
    const moment = Object.keys(event).length > 0 || !fault ? MOMENTS[name](event) : undefined;
    if (moment) isPlan = moment.kind === "plan";
    isSighting = moment?.kind === "sub_agent";
    if (fault) throw fault;
    const output = isPlan ? await gatePlan(call) : moment && replyWith(await followWork(call, moment), call);
    await call.browser;
    return output;
  }
  return Promise.race([answer(), overdue]).catch((error: unknown) =>
    isPlan
      ? replyToPlan(notReviewed(messageOf(error), call.link), call)
      : // Recording a sub-agent signs nothing, and the turn's end says whatever is wrong.
        replyWith(isSighting ? undefined : notSigned(messageOf(error), call.link), call),
  );
}
