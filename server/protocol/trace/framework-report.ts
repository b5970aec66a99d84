import { TaskReport } from "./objects";

const KINDS = {
  protocol_error: {
    summary: "Task protocol failed before a valid report was submitted.",
    outcome: "protocol_error",
    next_step_suggestion: {
      direction: "ASCEND",
      reason: "Parent review is required to revise or fail this task.",
    },
  },
  stopped: {
    summary: "Child Agent execution was stopped before completion.",
    outcome: "failed",
    next_step_suggestion: {
      direction: "NONE",
      reason: "Parent review must revise the stopped child or fail the task.",
    },
  },
};

/** The report filed for a child that made none of its own. */
export function frameworkReport(
  kind: keyof typeof KINDS,
  child_trace_id: string,
  reason: string,
): TaskReport {
  const validation = { hard_passed: false, open_issues: [reason] };
  return TaskReport.parse({ ...KINDS[kind], validation, remaining_issues: [reason], child_trace_id });
}
