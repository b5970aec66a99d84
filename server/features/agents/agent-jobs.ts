import type { Retry } from "@/server/engine/jobs/outages";
import { defineQueue, type NewJob, type Postponed } from "@/server/engine/jobs/queue";
import type { CommandResult } from "@/server/protocol/command";
import { ROOT } from "@/server/protocol/ids";
import { isHeldByPlanner, roleInRun, roleOnTrace } from "@/server/protocol/run/builtin";
import { changedIn, type State } from "@/server/protocol/state";
import type { Trace } from "@/server/protocol/trace/state";

/** A step on one trace, or with null on each that has a move. */
export type AgentJob = { run_id: string; trace: number | null } & Postponed;

export const STEPS = defineQueue<AgentJob>("agent");

export function stepJob(run_id: string, trace: number | null, retry?: Retry): NewJob {
  return STEPS.job({ run_id, trace, outages: 0, ...retry?.data }, retry?.seconds);
}

/** All of a trace that can give its builder something new to do. */
function cues(trace: Trace | undefined): string {
  const { status, attempt, attention, children, replans } = trace ?? {};
  return JSON.stringify([status, attempt, attention, children, replans]);
}

/** Wakes the built-in agents whose turn a commit makes it. One that turns out to have nothing to do asks no model. */
export function agentJobs(before: State, { state }: CommandResult): NewJob[] {
  const role = roleInRun(state.run);
  if (!role) return [];
  const { id } = state.run;
  const resumed = isHeldByPlanner(before.run) && !isHeldByPlanner(state.run);
  if (resumed || roleInRun(before.run) !== role) return [stepJob(id, role === "builder" ? null : ROOT)];
  if (role !== "builder") return [];
  return changedIn(before.traces, state.traces)
    .filter((trace) => cues(trace) !== cues(before.traces.get(trace.number)))
    .flatMap(({ number }) => (roleOnTrace(state, number) ? stepJob(id, number) : []));
}
