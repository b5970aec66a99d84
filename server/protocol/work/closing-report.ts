import { withinDocumentLimit } from "@/server/protocol/size";
import { TaskReport } from "@/server/protocol/trace/objects";

/** A coding agent's last message, as the report that it claims. */
export function closingReport(trace: string, message?: string | null, escalate?: string | null): TaskReport {
  return TaskReport.parse({
    summary: withinDocumentLimit(message?.trim() || "(No closing message.)", "The message", ["message"]),
    outcome: escalate ? "partial" : "satisfied",
    validation: { hard_passed: !escalate, open_issues: escalate ? [escalate] : [] },
    next_step_suggestion: { direction: "NONE", reason: "The agent ended its turn." },
    child_trace_id: trace,
  });
}
