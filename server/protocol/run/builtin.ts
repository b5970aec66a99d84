import { ROOT } from "@/server/protocol/ids";
import type { State } from "@/server/protocol/state";
import { isAgentsTurn } from "@/server/protocol/trace/next";
import type { Turn } from "@/server/protocol/turn";
import { hold, parkIfOverBudget, type Setback } from "./park";
import type { AgentRole } from "./records";
import { isClarifying, type Run } from "./state";

/** Parked until the built-in agents' model can be asked again. */
export function isHeldByPlanner(run: Run): boolean {
  return (
    run.parked?.reason === "planner_unavailable" ||
    (run.parked?.reason === "daily_budget" && run.ticket === null)
  );
}

/** The built-in role that the run's phase calls for. An outage does not change it: a step is how recovery is seen. */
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

export function recordAgentStep(turn: Turn, { role, model, tokens, recovered }: AgentStep): void {
  turn.emit({ type: "agent_stepped", role, model, tokens });
  if (recovered && isHeldByPlanner(turn.run)) turn.follow({ type: "run_resumed" });
}

export function recordAgentOutage(turn: Turn, { role, ...setback }: { role: AgentRole } & Setback): void {
  if (setback.tokens > 0) turn.emit({ type: "tokens_spent", tokens: setback.tokens });
  if (roleInRun(turn.run) === role) hold(turn, setback, "planner_unavailable");
}

/** Before a step, so that a reply which was paid for is still acted on. */
export function checkBudget(turn: Turn, _: object): void {
  if (roleInRun(turn.run)) parkIfOverBudget(turn);
}
