import { NO_PLAN, type PlanHistory, type Run, UNBORN_RUN } from "./run/state";

export type State = { run: Run; plan: PlanHistory };

export function initialState(): State {
  return { run: UNBORN_RUN, plan: NO_PLAN };
}
