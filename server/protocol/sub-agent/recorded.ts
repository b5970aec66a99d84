import type { RecordedReason } from "@/server/protocol/trace/records";

/** Why a sub-agent's report has no verdict. */
export const RECORDED_TEXTS: Record<RecordedReason, string> = {
  unchanged: "It was not seen to change a file, so no model was asked.",
  no_brief:
    "Its brief is hidden, so there is nothing to judge its change by. The change is judged with the whole work.",
  too_large: "Its change is too large for a model.",
  no_model: "No model could be asked.",
  budget: "Half of the run's token budget is spent, and the rest is kept for the whole work.",
  overtaken: "The work went on before this was decided. Its change is judged with the whole work.",
};
