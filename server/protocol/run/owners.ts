import type { PersonRef } from "@/server/protocol/actor";
import { workOf } from "@/server/protocol/work/state";
import type { Run } from "./state";

/** The people whose agents' work this is. The first is the one that the run is named for. */
export function ownersOf(run: Run): PersonRef[] {
  return [...(run.owner ? [run.owner] : []), ...workOf(run).other_owners];
}
