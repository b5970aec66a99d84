import type { Task } from "@/demo/content/story";
import { TaskBrief, TaskReportSubmission } from "@/server/protocol/trace/objects";

export function briefFor({ objective, checks }: Task, parent: string): TaskBrief {
  return TaskBrief.parse({
    objective,
    reason: `It is a part of “${parent}”.`,
    completion_criteria: checks.map(([criterion]) => criterion),
    expected_outputs: ["The change, and evidence for each criterion"],
  });
}

export function reportOn({ objective, result, checks, deadEnd, suggests }: Task) {
  const suggestion = suggests
    ? {
        direction: "REFINE",
        reason: suggests.reason,
        suggested_next_task: briefFor(suggests.task, objective),
      }
    : {
        direction: "ASCEND",
        reason: deadEnd ? "Another approach is needed." : "Nothing is left to do here.",
      };
  return TaskReportSubmission.parse({
    summary: result,
    outcome: deadEnd ? "failed" : "satisfied",
    validation: { hard_passed: !deadEnd },
    next_step_suggestion: suggestion,
    evidence: checks.map(([, observed], place) => ({ criterion: place + 1, observed })),
  });
}
