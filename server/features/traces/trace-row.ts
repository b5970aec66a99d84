import { traceId } from "@/server/protocol/ids";
import type { State } from "@/server/protocol/state";
import { RECORDED_TEXTS } from "@/server/protocol/sub-agent/recorded";
import { nextForTrace, waitsOn } from "@/server/protocol/trace/next";
import { parentOf, standingOutcome, type Trace } from "@/server/protocol/trace/state";
import { observedAttempts } from "./observed";
import type { TraceRow } from "./wire";

export function traceRow(state: State, trace: Trace): TraceRow {
  const { number, ordinal, title, goal_id, external_id, status, attempt, attention, children } = trace;
  const idOf = (other: number | null) => (other === null ? null : traceId(state.run.id, other));
  return {
    id: traceId(state.run.id, number),
    run_id: state.run.id,
    parent_trace_id: idOf(parentOf(trace)),
    depth: trace.path.length,
    ordinal,
    title,
    goal_id,
    external_id,
    status,
    attempt,
    validation: standingOutcome(trace.report),
    waits_on: waitsOn(trace),
    attention: attention && { ...attention, child_trace_id: idOf(attention.child) },
    sub_agent: trace.sub_agent
      ? {
          ...trace.sub_agent,
          recorded: trace.report?.recorded ? RECORDED_TEXTS[trace.report.recorded] : null,
          changes: observedAttempts(state.run, trace).map(({ attempt, files }) => ({ attempt, files })),
        }
      : null,
    children,
    descendants: trace.below,
    next: nextForTrace(state, trace),
  };
}
