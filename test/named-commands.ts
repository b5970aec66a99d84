import type { Command } from "@/server/protocol/command";
import { checkBudget, recordAgentOutage, recordAgentStep } from "@/server/protocol/run/builtin";
import { answerQuestions, askQuestions, confirmAnchor, proposeAnchor } from "@/server/protocol/run/clarify";
import { createRun } from "@/server/protocol/run/create-run";
import { decideRun, waiveFinding } from "@/server/protocol/run/decide-run";
import { recordNoVerdict, recordVerdict } from "@/server/protocol/run/record-verdict";
import { yieldToRefusal } from "@/server/protocol/run/request-review";
import { checkSilence, heartbeat } from "@/server/protocol/run/silence";
import { dispute, submitPlan } from "@/server/protocol/run/submit-plan";
import { reportSubAgent } from "@/server/protocol/sub-agent/report-sub-agent";
import { reviewSubAgent } from "@/server/protocol/sub-agent/review-sub-agent";
import { startSubAgent } from "@/server/protocol/sub-agent/start-sub-agent";
import { takeAction } from "@/server/protocol/trace/actions";
import { grant } from "@/server/protocol/trace/bounds";
import { delegate } from "@/server/protocol/trace/delegate";
import { submitReport } from "@/server/protocol/trace/report";
import { reviewReport } from "@/server/protocol/trace/review";
import { rewind } from "@/server/protocol/trace/rewind";
import { stopTrace } from "@/server/protocol/trace/stop";
import { recordNoValidation, recordValidation } from "@/server/protocol/trace/validate";
import { validateReport } from "@/server/protocol/trace/validate-by-person";
import { addDirection } from "@/server/protocol/work/add-direction";
import { freezeChecklist } from "@/server/protocol/work/checklist";
import { revokeSignature } from "@/server/protocol/work/revoke-signature";
import { startWork } from "@/server/protocol/work/start-work";
import { submitEvidence } from "@/server/protocol/work/submit-evidence";
import { digestsOf } from "@/server/protocol/work/terms";
import { waiveCheck, waiveItem } from "@/server/protocol/work/waive";

const COMMANDS = {
  create_run: createRun,
  ask_questions: askQuestions,
  answer_questions: answerQuestions,
  propose_anchor: proposeAnchor,
  confirm_anchor: confirmAnchor,
  submit_plan: submitPlan,
  dispute: dispute,
  record_verdict: recordVerdict,
  yield_to_refusal: yieldToRefusal,
  record_no_verdict: recordNoVerdict,
  record_agent_step: recordAgentStep,
  record_agent_outage: recordAgentOutage,
  check_budget: checkBudget,
  decide_run: decideRun,
  waive_finding: waiveFinding,
  check_silence: checkSilence,
  heartbeat: heartbeat,
  delegate: delegate,
  submit_report: submitReport,
  record_validation: recordValidation,
  record_no_validation: recordNoValidation,
  validate: validateReport,
  review_report: reviewReport,
  take_action: takeAction,
  stop_trace: stopTrace,
  grant: grant,
  rewind: rewind,
  start_work: startWork,
  add_direction: addDirection,
  freeze_checklist: freezeChecklist,
  submit_evidence: submitEvidence,
  waive_check: waiveCheck,
  waive_item: waiveItem,
  revoke_signature: revokeSignature,
  start_sub_agent: startSubAgent,
  report_sub_agent: reportSubAgent,
  review_sub_agent: reviewSubAgent,
};

/** Tests write a command as data, which they can draw at random and look into: a `type`, its input and its facts. */
export function commandOf({ type, ruling, ...fields }): Command {
  const digests = type === "submit_evidence" && digestsOf(fields.evidence);
  return COMMANDS[type].with({ ...fields, ...ruling }, { ...fields, digests });
}
