import type { Move as ModelMove } from "@/server/models/types";
import { BUILDER_BOUNDS, clip, stepsAllowed, withinHistory } from "@/server/protocol/agents/builder";
import { ROOT, traceId } from "@/server/protocol/ids";
import { type JsonObject, plural } from "@/server/protocol/text";
import { CORRECTIONS } from "@/server/protocol/trace/report";
import { openCount, traceAt } from "@/server/protocol/trace/state";
import { noAnswer } from "@/server/services/outages";
import { pendingChildren } from "@/server/store/traces";
import { builderMessages, callsIn, type Exchange, type Result } from "./builder-prompt";
import { callTool, toolsOf } from "./builder-tools";
import { asRefusal } from "./client";
import { takesNoTools } from "./enlist";
import type { Role, Step } from "./role";

/** As many pending reviews as `get_trace` shows. */
const SHOWN = 5;
/** What is left of a step's room for results once that is spent. */
const LEAST_RESULT = 500;

type Notes = { steps: number; idle: number; history: Exchange[]; correction: string | null };
/** With the counts that it was made against, so that acting on it twice decides alike. */
type Reply = ModelMove & Pick<Exchange, "after" | "call"> & { children: number; corrections: number };
type Move = Reply | { giveUp: string } | { forget: true };

const fresh: Notes = { steps: 0, idle: 0, history: [], correction: null };

/** The children that wait for this builder, of which some may have run into a bound and wait for a person. */
async function waitingChildren({ app, state, trace }: Step) {
  if (!traceAt(state, trace).below.needs_person) return [];
  return pendingChildren(app.db, state.run.id, trace, ["awaiting_review", "owed"], SHOWN);
}

/** A child gets the framework's report. Stopping the root would end the run unseen, so it calls a person. */
async function giveUp(step: Step, reason: string, key: string): Promise<Notes | null> {
  const [tool, args] =
    step.trace === ROOT ? ["escalate", { reason }] : ["stop_trace", { reason, no_report: true }];
  const refused = await step.client.use(tool, args, `${key} give up`).then(() => null, asRefusal);
  return refused && (await step.standing()) === "held" ? null : fresh;
}

/** It ended its turn without a tool. That is a missing report, and counts as the protocol counts a bad one. */
async function correct(
  step: Step,
  notes: Notes,
  { fault, corrections }: Reply,
  key: string,
): Promise<Notes | null> {
  const { attempt, children, replans } = traceAt(step.state, step.trace);
  const mayReport = openCount(children) + (children.owed ?? 0) + replans.length === 0;
  const spent = mayReport ? corrections >= CORRECTIONS && step.trace !== ROOT : notes.idle >= CORRECTIONS;
  const why = fault ?? "it called no tool";
  if (spent)
    return giveUp(
      step,
      `The builder finished without a valid report after ${CORRECTIONS} corrections: ${why}.`,
      key,
    );
  if (mayReport)
    await step.client.use("submit_task_report", { attempt, report: null }, `${key} missing`).catch(asRefusal);
  const correction = `Your last reply counts for nothing: ${why}. Only tools do anything, and you finish with \`submit_task_report\`. After ${CORRECTIONS} such corrections the task fails.`;
  return { ...notes, idle: notes.idle + 1, correction };
}

/** Null where the run was held midway. The calls made so far are then repeated, to no second effect. */
async function makeCalls(step: Step, { said, children }: Reply, key: string): Promise<Result[] | null> {
  const results: Result[] = [];
  const had = { children };
  let room = BUILDER_BOUNDS.historyCharacters / 2;
  for (const [index, { toolName, input }] of callsIn(said).slice(0, BUILDER_BOUNDS.callsPerStep).entries()) {
    const standing = index === 0 ? "on" : await step.standing();
    if (standing !== "on") return standing === "held" ? null : results;
    const { text, refused } = await callTool(
      step,
      had,
      toolName,
      input as JsonObject,
      `${key} ${index}`,
    ).then(
      (text) => ({ text, refused: false }),
      (error) => ({ text: JSON.stringify(asRefusal(error)), refused: true }),
    );
    if (refused && (await step.standing()) === "held") return null;
    results.push({ text: clip(text, Math.max(room, LEAST_RESULT)), refused });
    room -= text.length;
  }
  return results;
}

export const builder: Role<Notes, Move> = {
  task: (state, trace) => `${traceAt(state, trace).attempt} ${trace === ROOT ? state.run.build_since : ""}`,
  fresh,

  async isBlocked(step) {
    const waiting = await waitingChildren(step);
    const mayReplan = traceAt(step.state, step.trace).replans.some(({ ready }) => ready);
    return waiting.length > 0 && !mayReplan && waiting.every(({ attention }) => attention);
  },

  async think(step, { steps, history, correction }, { name, converse }, signal) {
    if (!converse) return noAnswer(takesNoTools(name));
    const {
      children: { total = 0 },
      corrections,
    } = traceAt(step.state, step.trace);
    const steps_allowed = stepsAllowed(step.app.env.COUNTERSIGN_BUILDER_STEPS, total);
    if (steps >= steps_allowed)
      return {
        kind: "move",
        move: { giveUp: `The builder used all its ${plural(steps, "step")} without reporting.` },
      };

    const blocked = (await waitingChildren(step)).flatMap(({ attention, number }) =>
      attention ? traceId(step.state.run.id, number) : [],
    );
    const now = { step: steps + 1, steps_allowed, correction, blocked };
    const { messages, ...asked } = await builderMessages(step, history, now);
    const answer = await converse({ messages, tools: toolsOf(step) }, signal);
    if (answer.kind === "answer")
      return { kind: "move", answer, move: { ...answer.value, ...asked, children: total, corrections } };
    if (answer.kind === "outage") return answer;
    const move: Move =
      history.length > 0
        ? { forget: true }
        : { giveUp: `The task is too long for the model. ${answer.cause}` };
    return { kind: "move", move, answer: { model: name, tokens: answer.tokens } };
  },

  async act(step, notes, move, key) {
    const standing = await step.standing();
    if (standing !== "on") return standing === "held" ? null : fresh;
    if ("giveUp" in move) return giveUp(step, move.giveUp, key);
    if ("forget" in move)
      return { ...notes, history: notes.history.slice(Math.ceil(notes.history.length / 2)) };

    const results = await makeCalls(step, move, key);
    if (!results) return null;
    const { after, call, said } = move;
    const history = withinHistory([...notes.history, { after, call, said, results }]);
    const kept = { ...notes, steps: notes.steps + 1, history };
    return results.length > 0 ? { ...kept, idle: 0, correction: null } : correct(step, kept, move, key);
  },
};
