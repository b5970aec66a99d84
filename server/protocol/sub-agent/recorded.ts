import type { DecisionContext } from "@/server/protocol/decision-context";
import type { RecordedReason } from "@/server/protocol/trace/records";
import type { Trace } from "@/server/protocol/trace/state";

/** Why a sub-agent's report has no verdict. */
export const RECORDED_TEXTS: Record<RecordedReason, string> = {
  unchanged: "It was not seen to change a file, so no model was asked.",
  no_brief:
    "Its brief is hidden, so there is nothing to judge its change by. The change is judged with the whole work.",
  more_work:
    "Its parent handed it more work, in words that no hook sees. The change is judged with the whole work.",
  too_large: "Its change is too large for a model.",
  no_model: "No model gave a verdict.",
  budget: "Half of the run's token budget is spent, and the rest is kept for the whole work.",
  overtaken: "The work went on before this was decided. Its change is judged with the whole work.",
};

/** The whole work is judged later, so a sub-agent that gets no verdict calls a person only where the project asks for one. */
export function needsNoVerdict({ given }: DecisionContext, { sub_agent, path }: Trace): boolean {
  return Boolean(sub_agent) && path.length > given.settings.person_review_depth;
}
