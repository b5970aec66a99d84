import { isBeyond } from "@/server/protocol/events";
import { evolve } from "@/server/protocol/evolve";
import { initialState, type State } from "@/server/protocol/state";
import type { Database } from "./database";
import { streamEvents } from "./events";

/** The whole state of a run after `sequence`, from its events alone. */
export async function replayRun(db: Database, runId: string, sequence = Infinity): Promise<State> {
  let state = initialState();
  for await (const { event } of streamEvents(db, runId)) {
    if (isBeyond(event, sequence)) break;
    state = evolve(state, event);
  }
  return state;
}
