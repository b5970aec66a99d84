import type { DecisionContext } from "@/server/protocol/decision-context";
import { traceId } from "@/server/protocol/ids";
import { RequestError, refuse } from "@/server/protocol/request-error";
import { endedMessage, requireActive } from "@/server/protocol/run/guards";
import { nextForRun } from "@/server/protocol/run/next";
import { hasEnded, type Run } from "@/server/protocol/run/state";
import { nextForTrace } from "./next";
import { type Trace, traceAt } from "./state";

export function isBuilding(run: Run): boolean {
  return run.status === "active" && run.phase === "build";
}

export function resumesBuild(before: Run, after: Run): boolean {
  return before.sequence > 0 && !isBuilding(before) && isBuilding(after);
}

/** Agents work on traces only under a standing approval. People may step in until the run ends. */
export function requireBuilding(context: DecisionContext): void {
  if (hasEnded(context.run)) refuse(endedMessage(context.run));
  if (context.given.actor.kind === "person") return;
  requireActive(context.run);
  if (context.run.phase !== "build") {
    refuse(
      `No plan stands approved, so nothing may be built. For the run's planner: ${nextForRun(context.state)}`,
    );
  }
}

export function refuseInState(context: DecisionContext, trace: Trace, wanted: string): never {
  const next = nextForTrace(context.state, trace);
  refuse(
    `Trace ${traceId(context.run.id, trace.number)} is ${trace.status}, so it cannot ${wanted}. ${next}`,
  );
}

export function runningTrace(context: DecisionContext, number: number, wanted: string): Trace {
  requireBuilding(context);
  const trace = traceAt(context.state, number);
  if (trace.status !== "running") refuseInState(context, trace, wanted);
  return trace;
}

export function requireAttempt(trace: Trace, attempt: number): void {
  if (attempt === trace.attempt) return;
  throw new RequestError(
    "stale",
    `The trace is on attempt ${trace.attempt}, not ${attempt}. Read it again, since its brief or report may have changed.`,
  );
}
