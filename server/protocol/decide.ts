import { checkBudget, recordAgentOutage, recordAgentStep } from "./run/builtin";
import { answerQuestions, askQuestions, confirmAnchor, proposeAnchor } from "./run/clarify";
import { createRun } from "./run/create-run";
import { decideRun, waiveFinding } from "./run/decide-run";
import type { Draft } from "./run/events";
import { recordNoVerdict, recordVerdict } from "./run/record-verdict";
import { yieldToRefusal } from "./run/request-review";
import { checkSilence, heartbeat } from "./run/silence";
import { dispute, submitPlan } from "./run/submit-plan";
import { copyOf, type State } from "./state";
import { takeAction } from "./trace/actions";
import { grant } from "./trace/bounds";
import { delegate, storeContext } from "./trace/delegate";
import { submitReport } from "./trace/report";
import { reviewReport } from "./trace/review";
import { rewind } from "./trace/rewind";
import { stopTrace } from "./trace/stop";
import { recordNoValidation, recordValidation, validate } from "./trace/validate";
import { type Circumstances, Turn } from "./turn";

const RULES = {
  create_run: createRun,
  ask_questions: askQuestions,
  answer_questions: answerQuestions,
  propose_anchor: proposeAnchor,
  confirm_anchor: confirmAnchor,
  submit_plan: submitPlan,
  dispute,
  record_verdict: recordVerdict,
  yield_to_refusal: yieldToRefusal,
  record_no_verdict: recordNoVerdict,
  record_agent_step: recordAgentStep,
  record_agent_outage: recordAgentOutage,
  check_budget: checkBudget,
  decide_run: decideRun,
  waive_finding: waiveFinding,
  check_silence: checkSilence,
  heartbeat,
  delegate,
  store_context: storeContext,
  submit_report: submitReport,
  record_validation: recordValidation,
  record_no_validation: recordNoValidation,
  validate,
  review_report: reviewReport,
  take_action: takeAction,
  stop_trace: stopTrace,
  grant,
  rewind,
};

type Rules = typeof RULES;
export type Command = { [Type in keyof Rules]: { type: Type } & Parameters<Rules[Type]>[1] }[keyof Rules];
export type Outcome = Pick<Turn, "events" | "state" | "made" | "refusal">;

/** The plan that a command may put before a reviewer or approve for one, and whose refusals it must be told. */
export function draftAtStake({ plan }: State, command: Command): Draft | undefined {
  const current = plan.revisions.at(-1);
  switch (command.type) {
    case "create_run":
      return command.submission?.draft;
    case "submit_plan":
      return command.draft;
    case "record_verdict":
    case "yield_to_refusal":
      return current;
    case "decide_run":
      return command.decision === "resume" || command.decision === "review_again" ? current : undefined;
    default:
      return undefined;
  }
}

/** The events that a command causes, or a thrown `Refusal`. It reads no clock, database or random source. */
export function decide(state: State, command: Command, given: Circumstances): Outcome {
  const turn = new Turn(copyOf(state), given);
  const rule = RULES[command.type] as (turn: Turn, command: Command) => void;
  rule(turn, command);
  return turn;
}
