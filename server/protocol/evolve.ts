import type { Event } from "./events";
import { ROOT } from "./ids";
import { evolvePlan } from "./run/evolve-plan";
import { evolveRun } from "./run/evolve-run";
import type { Run } from "./run/state";
import type { State } from "./state";
import { evolveTree } from "./trace/evolve-tree";
import type { Trace } from "./trace/state";
import { evolveWork } from "./work/evolve-work";

/**
 * What an event makes of a state. Commands, replay and `verify` all go through here. The state's two maps are
 * carried over and updated in place; use `copyOf` first to keep the old state.
 */
export function evolve(before: State, event: Event): State {
  const run = evolveWork(evolveRun(before.run, event), event);
  const state = { ...before, run, plan: evolvePlan(before.plan, event, run) };
  evolveTree(state, event);
  const root = "trace" in event && state.traces.get(ROOT);
  return root ? { ...state, run: { ...run, tree: summaryOf(root) } } : state;
}

function summaryOf(root: Trace): Run["tree"] {
  const validator = root.attention ? "person" : "model";
  return {
    root_waits_on:
      root.status === "validating" || root.attention?.reason === "signature_needed" ? validator : "agent",
    needs_person: root.attention !== null || root.below.needs_person !== undefined,
  };
}
