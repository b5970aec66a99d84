import { defineCommand, fromServer } from "@/server/protocol/command";
import { ROOT } from "@/server/protocol/ids";
import type { State } from "@/server/protocol/state";
import { isAgentsTurn } from "@/server/protocol/trace/next";
import { hold, type Outage, parkIfOverBudget } from "./park";
import type { AgentRole } from "./records";
import { isClarifying, type Run } from "./state";

/** Parked until the built-in agents' model can be asked again. */
export function isHeldByPlanner(run: Run): boolean {
  return (
    run.parked?.reason === "planner_unavailable" ||
    (run.parked?.reason === "daily_budget" && run.ticket === null)
  );
}

/** The built-in role that the run's phase calls for. It stays during an outage, since only another step can show that the model is back. */
export function roleInRun(run: Run): AgentRole | null {
  const mayWork = isHeldByPlanner(run) || (run.status === "active" && !run.attention);
  if (!run.builtin || !mayWork) return null;
  if (isClarifying(run)) return "clarifier";
  if (run.phase === "plan") return "planner";
  return run.phase === "build" && run.builtin === "all" ? "builder" : null;
}

/** The built-in agent whose turn it is on this trace. */
export function roleOnTrace(state: State, number: number): AgentRole | null {
  const role = roleInRun(state.run);
  if (role !== "builder") return number === ROOT ? role : null;
  const trace = state.traces.get(number);
  if (trace?.status !== "running" || trace.attention) return null;
  return isAgentsTurn({ ...state, run: { ...state.run, parked: null } }, trace, false) ? role : null;
}

/** `recovered`: it was asked for during the outage. A reply that was under way before proves nothing. */
export type AgentStep = { role: AgentRole; model: string; tokens: number; recovered: boolean };

export const recordAgentStep = defineCommand({
  input: fromServer<AgentStep>(),
  rule(context, { role, model, tokens, recovered }) {
    context.emit({ type: "agent_stepped", role, model, tokens });
    if (recovered && isHeldByPlanner(context.run)) context.follow({ type: "run_resumed" });
  },
});

export const recordAgentOutage = defineCommand({
  input: fromServer<{ role: AgentRole } & Outage>(),
  rule(context, { role, ...outage }) {
    if (outage.tokens > 0) context.emit({ type: "tokens_spent", tokens: outage.tokens });
    if (roleInRun(context.run) === role) hold(context, outage, "planner_unavailable");
  },
});

/** Before a step, so that a reply which was paid for is still acted on. */
export const checkBudget = defineCommand({
  input: fromServer<object>(),
  rule(context) {
    if (roleInRun(context.run)) parkIfOverBudget(context);
  },
});
