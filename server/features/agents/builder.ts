import { takesNoTools } from "@/server/features/runs/builtin-run";
import { pendingChildren } from "@/server/features/traces/queries";
import type { ToolReply } from "@/server/models/types";
import { ROOT, traceId } from "@/server/protocol/ids";
import { NO_TOKENS } from "@/server/protocol/review/reply";
import { type JsonObject, plural } from "@/server/protocol/text";
import { hasNothingPending } from "@/server/protocol/trace/next";
import { CORRECTIONS } from "@/server/protocol/trace/report";
import { traceAt } from "@/server/protocol/trace/state";
import type { AgentBehaviour, Step } from "./behaviour";
import { builderMessages, callsIn, type PastStep, type ToolResult } from "./builder-prompt";
import { makeToolCall, toolsOf } from "./builder-tools";
import { asRequestError } from "./client";
import { BUILDER_BOUNDS, clip, stepsAllowed, withinHistory } from "./prompts/builder";

/** As many pending reviews as `get_trace` shows. */
const SHOWN = 5;
/** What is left of a step's room for results once that is spent. */
const LEAST_RESULT = 500;

type Notes = { steps: number; idle: number; history: PastStep[]; correction: string | null };
/** It keeps the counts from when it was made, so that acting on it twice has the same result. */
type Reply = ToolReply & Pick<PastStep, "after" | "call"> & { children: number; corrections: number };
type Action = Reply | { giveUp: string } | { forget: true };

const fresh: Notes = { steps: 0, idle: 0, history: [], correction: null };

/** The children that wait for this builder, of which some may have run into a bound and wait for a person. */
async function waitingChildren({ app, state, trace }: Step) {
  if (!traceAt(state, trace).below.needs_person) return [];
  return pendingChildren(app.db, state.run.id, trace, ["awaiting_review", "owed"], SHOWN);
}

/** A child gets the framework's report. Stopping the root would end the run unseen, so it calls a person. */
async function giveUp(step: Step, reason: string, key: string): Promise<Notes | null> {
  const client = step.client.once(`${key} give up`);
  const call =
    step.trace === ROOT
      ? client.callTool("escalate", { reason })
      : client.callTool("stop_trace", { reason, no_report: true });
  const refused = await call.then(() => null, asRequestError);
  return refused && (await step.taskState()) === "held" ? null : fresh;
}

/** It ended its turn without a tool. That is a missing report, and counts as the protocol counts a bad one. */
async function correct(
  step: Step,
  notes: Notes,
  { fault, corrections }: Reply,
  key: string,
): Promise<Notes | null> {
  const trace = traceAt(step.state, step.trace);
  const { attempt } = trace;
  const mayReport = hasNothingPending(trace);
  const spent = mayReport ? corrections >= CORRECTIONS && step.trace !== ROOT : notes.idle >= CORRECTIONS;
  const why = fault ?? "it called no tool";
  if (spent)
    return giveUp(
      step,
      `The builder finished without a valid report after ${CORRECTIONS} corrections: ${why}.`,
      key,
    );
  if (mayReport)
    await step.client
      .once(`${key} missing`)
      .callTool("submit_task_report", { attempt, report: null as never })
      .catch(asRequestError);
  const correction = `Your last reply counts for nothing: ${why}. Only tools do anything, and you finish with \`submit_task_report\`. After ${CORRECTIONS} such corrections the task fails.`;
  return { ...notes, idle: notes.idle + 1, correction };
}

/** Null where the run was held midway. The calls made so far are then repeated, to no second effect. */
async function makeCalls(step: Step, { said, children }: Reply, key: string): Promise<ToolResult[] | null> {
  const results: ToolResult[] = [];
  const had = { children };
  let room = BUILDER_BOUNDS.historyCharacters / 2;
  for (const [index, { toolName, input }] of callsIn(said).slice(0, BUILDER_BOUNDS.callsPerStep).entries()) {
    const taskState = index === 0 ? "on" : await step.taskState();
    if (taskState !== "on") return taskState === "held" ? null : results;
    const { text, refused } = await makeToolCall(
      step,
      had,
      toolName,
      input as JsonObject,
      `${key} ${index}`,
    ).then(
      (text) => ({ text, refused: false }),
      (error) => ({ text: JSON.stringify(asRequestError(error)), refused: true }),
    );
    if (refused && (await step.taskState()) === "held") return null;
    results.push({ text: clip(text, Math.max(room, LEAST_RESULT)), refused });
    room -= text.length;
  }
  return results;
}

export const builder: AgentBehaviour<Notes, Action> = {
  task: (state, trace) => `${traceAt(state, trace).attempt} ${trace === ROOT ? state.run.build_since : ""}`,
  fresh,

  async isBlocked(step) {
    const waiting = await waitingChildren(step);
    const mayReplan = traceAt(step.state, step.trace).replans.some(({ ready }) => ready);
    return waiting.length > 0 && !mayReplan && waiting.every(({ attention }) => attention);
  },

  async think(step, { steps, history, correction }, { name, converse }, signal) {
    if (!converse)
      return { kind: "outage", cause: takesNoTools(name), retry_after_seconds: null, tokens: NO_TOKENS };
    const {
      children: { total = 0 },
      corrections,
    } = traceAt(step.state, step.trace);
    const steps_allowed = stepsAllowed(step.app.env.COUNTERSIGN_BUILDER_STEPS, total);
    if (steps >= steps_allowed)
      return {
        kind: "answer",
        action: { giveUp: `The builder used all its ${plural(steps, "step")} without reporting.` },
      };

    const blocked = (await waitingChildren(step)).flatMap(({ attention, number }) =>
      attention ? traceId(step.state.run.id, number) : [],
    );
    const now = { step: steps + 1, steps_allowed, correction, blocked };
    const { messages, ...asked } = await builderMessages(step, history, now);
    const answer = await converse({ messages, tools: toolsOf(step) }, signal);
    if (answer.kind === "answer")
      return {
        kind: "answer",
        reply: answer,
        action: { ...answer.value, ...asked, children: total, corrections },
      };
    if (answer.kind === "outage") return answer;
    const action: Action =
      history.length > 0
        ? { forget: true }
        : { giveUp: `The task is too long for the model. ${answer.cause}` };
    return { kind: "answer", action, reply: { model: name, tokens: answer.tokens } };
  },

  async act(step, notes, action, key) {
    const taskState = await step.taskState();
    if (taskState !== "on") return taskState === "held" ? null : fresh;
    if ("giveUp" in action) return giveUp(step, action.giveUp, key);
    if ("forget" in action)
      return { ...notes, history: notes.history.slice(Math.ceil(notes.history.length / 2)) };

    const results = await makeCalls(step, action, key);
    if (!results) return null;
    const { after, call, said } = action;
    const history = withinHistory([...notes.history, { after, call, said, results }]);
    const kept = { ...notes, steps: notes.steps + 1, history };
    return results.length > 0 ? { ...kept, idle: 0, correction: null } : correct(step, kept, action, key);
  },
};
