import { EMPTY_RUN, NO_PLAN, type PlanHistory, type Run } from "./run/state";
import type { ContextItem } from "./trace/records";
import type { Trace } from "./trace/state";

/** A command sees only the traces and context items that it needs, each trace with its ancestors. A replay has all. */
export type State = {
  run: Run;
  plan: PlanHistory;
  traces: Map<number, Trace>;
  contexts: Map<string, ContextItem>;
};

export function initialState(): State {
  return { run: EMPTY_RUN, plan: NO_PLAN, traces: new Map(), contexts: new Map() };
}

export function copyOf(state: State): State {
  return { ...state, traces: new Map(state.traces), contexts: new Map(state.contexts) };
}

/** The records that differ. Unchanged ones keep their identity. */
export function changedIn<Key, Value>(before: Map<Key, Value>, after: Map<Key, Value>): Value[] {
  const changed: Value[] = [];
  for (const [key, value] of after) if (before.get(key) !== value) changed.push(value);
  return changed;
}
