import type { Event } from "./events";
import { evolvePlan } from "./run/evolve-plan";
import { evolveRun } from "./run/evolve-run";
import { initialState, type State } from "./state";

/** What an event makes of a state. Commands, replay and `verify` all go through here. */
export function evolve(state: State, event: Event): State {
  const run = evolveRun(state.run, event);
  return { run, plan: evolvePlan(state.plan, event, run) };
}

export function replay(events: Iterable<Event>, from: State = initialState()): State {
  let state = from;
  for (const event of events) state = evolve(state, event);
  return state;
}
