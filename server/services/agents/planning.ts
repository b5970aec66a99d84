import type { z } from "zod";
import { ClarifierReply, clarifierPrompt } from "@/server/protocol/agents/clarifier";
import { faultInPlan, PlannerReply, plannerPrompt } from "@/server/protocol/agents/planner";
import { readReply } from "@/server/protocol/agents/prompt";
import { roundsLeft } from "@/server/protocol/run/clarify";
import { isClarifying } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { headline, type JsonObject } from "@/server/protocol/text";
import type { EventView, RevisionView, RunView } from "@/server/protocol/wire/run-views";
import { asRefusal } from "./client";
import type { Role, Step } from "./role";

const MOST_TRIES = 3;
const RECENT_EVENTS = 1000;

type Call = { procedure: string; input: JsonObject };
type Move = Call | { fault: string };
type Notes = { tries: number; fault: string | null };

/** An agent whose step is one JSON reply and one call. An unusable reply is asked for again, with its fault. */
function answering<Reply>(agent: {
  task(state: State): string;
  schema: z.ZodType<Reply>;
  prompt(step: Step, run: RunView, fault: string | null): string | Promise<string>;
  move(reply: Reply, run: RunView): Move;
  giveUp(fault: string): Call;
}): Role<Notes, Move> {
  const fresh = { tries: 0, fault: null };
  return {
    task: agent.task,
    fresh,
    async think(step, { fault }, planner, signal) {
      const run = await step.client.call<RunView>("runs.get", { id: step.state.run.id });
      const { schema } = agent;
      const prompt = await agent.prompt(step, run, fault);
      const read = (text: string) => readReply(schema, text, prompt);
      const answer = await planner.ask({ prompt, schema, read, repository: run.repository }, signal);
      if (answer.kind !== "answer") return answer;
      const { value } = answer;
      return { kind: "move", answer, move: "reply" in value ? agent.move(value.reply, run) : value };
    },

    async act({ client, state, standing }, { tries }, move, key) {
      const faultOf = ({ procedure, input }: Call, name: string) =>
        client.call(procedure, { id: state.run.id, ...input }, `${key} ${name}`).then(
          () => null,
          (error) => asRefusal(error).message,
        );
      const before = await standing();
      if (before !== "on") return before === "held" ? null : fresh;
      const fault = "fault" in move ? move.fault : await faultOf(move, "move");
      if (!fault) return fresh;
      const after = await standing();
      if (after !== "on") return after === "held" ? null : fresh;
      if (tries + 1 < MOST_TRIES) return { tries: tries + 1, fault };
      await faultOf(agent.giveUp(fault), "give up");
      return fresh;
    },
  };
}

export const clarifier = answering({
  task: ({ run }) => `${isClarifying(run) && !run.clarification?.finished} ${roundsLeft(run)}`,
  schema: ClarifierReply,
  prompt: ({ state }, run, fault) => clarifierPrompt(run, roundsLeft(state.run), fault),
  move: ({ action, questions, ...anchor }) =>
    action === "ask"
      ? { procedure: "runs.ask", input: { questions } }
      : { procedure: "runs.proposeAnchor", input: { anchor } },
  giveUp: () => ({ procedure: "runs.proposeAnchor", input: { anchor: null } }),
});

/** The root builder's note, where it was a replan that took the approval back. */
async function replanNote({ client }: Step, run: RunView): Promise<string | null> {
  if (run.trace_count === 1) return null;
  const cursor = String(Math.max(run.build_since, run.sequence - RECENT_EVENTS));
  const { items } = await client.call<{ items: EventView[] }>("runs.events", {
    id: run.id,
    cursor,
    limit: RECENT_EVENTS,
  });
  const taken = items.findLast(
    ({ type, trace_id }) => type === "replan_taken" && trace_id === run.root_trace_id,
  );
  return taken ? String(taken.data.note) : null;
}

export const planner = answering({
  task: ({ run, plan }) => `${run.revision} ${plan.findings.length} ${run.build_since}`,
  schema: PlannerReply,
  async prompt(step, run, fault) {
    const { id, revision } = run;
    const last =
      revision > 0 ? (await step.client.call<RevisionView>("runs.revision", { id, revision })).plan : null;
    const { conventions } = step.settings;
    return plannerPrompt({ run, conventions, last, replan: await replanNote(step, run), fault });
  },
  move(reply, run) {
    if (reply.action === "escalate") return { procedure: "runs.escalate", input: { reason: reply.reason } };
    const fault = faultInPlan(run, reply);
    const rebuttals = reply.answers.flatMap(({ id, answer, note }) =>
      answer === "rebutted" ? { id, text: note } : [],
    );
    return fault ? { fault } : { procedure: "runs.submitPlan", input: { plan: reply.plan, rebuttals } };
  },
  giveUp: (fault) => ({
    procedure: "runs.escalate",
    input: {
      reason: `The planner gave no usable plan in ${MOST_TRIES} tries. The last fault: ${headline(fault, 500)}`,
    },
  }),
});
