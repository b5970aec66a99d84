import { traceId } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import { endedMessage, requireActive } from "@/server/protocol/run/guards";
import { nextForRun } from "@/server/protocol/run/next";
import { hasEnded, type Run } from "@/server/protocol/run/state";
import { refuse, type Turn } from "@/server/protocol/turn";
import { nextForTrace } from "./next";
import { type Trace, traceAt } from "./state";

export function isBuilding(run: Run): boolean {
  return run.status === "active" && run.phase === "build";
}

export function resumesBuild(before: Run, after: Run): boolean {
  return before.sequence > 0 && !isBuilding(before) && isBuilding(after);
}

/** Agents work on traces only under a standing approval. People may step in until the run ends. */
export function requireBuilding(turn: Turn): void {
  if (hasEnded(turn.run)) refuse(endedMessage(turn.run));
  if (turn.given.actor.kind === "person") return;
  requireActive(turn.run);
  if (turn.run.phase !== "build") {
    refuse(
      `No plan stands approved, so nothing may be built. For the run's planner: ${nextForRun(turn.state)}`,
    );
  }
}

export function refuseInState(turn: Turn, trace: Trace, wanted: string): never {
  const next = nextForTrace(turn.state, trace);
  refuse(`Trace ${traceId(turn.run.id, trace.number)} is ${trace.status}, so it cannot ${wanted}. ${next}`);
}

export function runningTrace(turn: Turn, number: number, wanted: string): Trace {
  requireBuilding(turn);
  const trace = traceAt(turn.state, number);
  if (trace.status !== "running") refuseInState(turn, trace, wanted);
  return trace;
}

export function requireAttempt(trace: Trace, attempt: number): void {
  if (attempt === trace.attempt) return;
  throw new Refusal(
    "stale",
    `The trace is on attempt ${trace.attempt}, not ${attempt}. Read it again, since its brief or report may have changed.`,
  );
}
