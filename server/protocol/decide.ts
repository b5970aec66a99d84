import type { Event } from "./events";
import { confirmAnchor, createRun } from "./run/create-run";
import { decideRun, waiveFinding } from "./run/decide-run";
import { recordNoVerdict, recordVerdict } from "./run/record-verdict";
import { dispute, submitPlan } from "./run/submit-plan";
import type { State } from "./state";
import { type Circumstances, Turn } from "./turn";

const RULES = {
  create_run: createRun,
  confirm_anchor: confirmAnchor,
  submit_plan: submitPlan,
  dispute,
  record_verdict: recordVerdict,
  record_no_verdict: recordNoVerdict,
  decide_run: decideRun,
  waive_finding: waiveFinding,
};

type Rules = typeof RULES;
export type Command = { [Type in keyof Rules]: { type: Type } & Parameters<Rules[Type]>[1] }[keyof Rules];
export type Outcome = { events: Event[]; state: State };

/** The events that a command causes, or a thrown `Refusal`. It reads no clock, database or random source. */
export function decide(state: State, command: Command, given: Circumstances): Outcome {
  const turn = new Turn(state, given);
  const rule = RULES[command.type] as (turn: Turn, command: Command) => void;
  rule(turn, command);
  return { events: turn.events, state: turn.state };
}
