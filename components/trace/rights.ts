import type { RunView } from "@/server/features/runs/wire";
import type { TraceView } from "@/server/features/traces/wire";

/** The root of a run with a checkout is decided on the Work tab, beside its evidence. */
export function isObservedRoot(run: RunView, trace: TraceView): boolean {
  return run.checkout !== null && trace.parent_trace_id === null;
}

/** Whether to show the controls that change a tree. The server offers no decision to a viewer, or on an ended run. */
export function mayDecide(run: RunView): boolean {
  return run.allowed_decisions.length > 0 && !run.imported;
}
