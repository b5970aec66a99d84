import type { inferRouterInputs } from "@trpc/server";
import type { z } from "zod";
import type { runs } from "@/server/features/runs/router";
import type { RunView } from "@/server/features/runs/wire";
import { roundsLeft } from "@/server/protocol/run/clarify";
import { isClarifying } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { headline } from "@/server/protocol/text";
import type { AgentBehaviour, Step } from "./behaviour";
import { type AgentClient, asRequestError } from "./client";
import { ClarifierReply, clarifierPrompt } from "./prompts/clarifier";
import { faultInPlan, PlannerReply, plannerPrompt } from "./prompts/planner";
import { readReply } from "./prompts/prompt";

const MOST_TRIES = 3;
const RECENT_EVENTS = 1000;

type RunInput<Name extends keyof RunInputs> = Omit<RunInputs[Name], "id">;
type RunInputs = inferRouterInputs<typeof runs>;

/** It is stored between a model's reply and the call, so the names never change. */
type Call =
  | { procedure: "runs.ask"; input: RunInput<"ask"> }
  | { procedure: "runs.proposeAnchor"; input: RunInput<"proposeAnchor"> }
  | { procedure: "runs.submitPlan"; input: RunInput<"submitPlan"> }
  | { procedure: "runs.escalate"; input: RunInput<"escalate"> };

type Action = Call | { fault: string };
type Notes = { tries: number; fault: string | null };

function makeCall({ api }: AgentClient, id: string, call: Call): Promise<RunView> {
  switch (call.procedure) {
    case "runs.ask":
      return api.runs.ask({ id, ...call.input });
    case "runs.proposeAnchor":
      return api.runs.proposeAnchor({ id, ...call.input });
    case "runs.submitPlan":
      return api.runs.submitPlan({ id, ...call.input });
    case "runs.escalate":
      return api.runs.escalate({ id, ...call.input });
  }
}

/** An agent whose step is one JSON reply and one call. An unusable reply is asked for again, with its fault. */
function answering<Reply>(agent: {
  task(state: State): string;
  schema: z.ZodType<Reply>;
  prompt(step: Step, run: RunView, fault: string | null): string | Promise<string>;
  action(reply: Reply, run: RunView): Action;
  giveUp(fault: string): Call;
}): AgentBehaviour<Notes, Action> {
  const fresh = { tries: 0, fault: null };
  return {
    task: agent.task,
    fresh,
    async think(step, { fault }, planner, signal) {
      const run = await step.client.api.runs.get({ id: step.state.run.id });
      const { schema } = agent;
      const prompt = await agent.prompt(step, run, fault);
      const read = (text: string) => readReply(schema, text, prompt);
      const answer = await planner.ask({ prompt, schema, read, repository: run.repository }, signal);
      if (answer.kind !== "answer") return answer;
      const { value } = answer;
      return {
        kind: "answer",
        reply: answer,
        action: "reply" in value ? agent.action(value.reply, run) : value,
      };
    },

    async act({ client, state, taskState }, { tries }, action, key) {
      const faultOf = (call: Call, name: string) =>
        makeCall(client.once(`${key} ${name}`), state.run.id, call).then(
          () => null,
          (error) => asRequestError(error).message,
        );
      const before = await taskState();
      if (before !== "on") return before === "held" ? null : fresh;
      const fault = "fault" in action ? action.fault : await faultOf(action, "move");
      if (!fault) return fresh;
      const after = await taskState();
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
  action: ({ action, questions, ...anchor }) =>
    action === "ask"
      ? { procedure: "runs.ask", input: { questions } }
      : { procedure: "runs.proposeAnchor", input: { anchor } },
  giveUp: () => ({ procedure: "runs.proposeAnchor", input: { anchor: null } }),
});

/** The root builder's note, where it was a replan that took the approval back. */
async function replanNote({ client }: Step, run: RunView): Promise<string | null> {
  if (run.trace_count === 1) return null;
  const cursor = String(Math.max(run.build_since, run.sequence - RECENT_EVENTS));
  const { items } = await client.api.runs.events({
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
    const last = revision > 0 ? (await step.client.api.runs.revision({ id, revision })).plan : null;
    const { conventions } = step.settings;
    return plannerPrompt({ run, conventions, last, replan: await replanNote(step, run), fault });
  },
  action(reply, run) {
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
