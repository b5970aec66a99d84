import { canonicalJson } from "@/server/protocol/text";
import type { TaskBrief } from "./objects";

const bullets = (items: string[]) => items.map((item) => `- ${item}`).join("\n");
const embedded = (value: object) => (Object.keys(value).length > 0 ? canonicalJson(value) : "");

export function numbered(items: string[]): string {
  return items.map((item, index) => `${index + 1}. ${item}`).join("\n");
}

/** The brief as a model reads it. */
export function briefText(brief: TaskBrief, availableRefs: object[]): string {
  const sections = {
    Objective: brief.objective,
    Reason: brief.reason,
    "Completion Criteria": numbered(brief.completion_criteria),
    "Expected Outputs": bullets(brief.expected_outputs),
    "Parent Findings": bullets(brief.parent_findings),
    Context: embedded(brief.context),
    Constraints: bullets(brief.constraints),
    "Available Context References": embedded(availableRefs),
  };
  return [
    "# Task Brief",
    ...Object.entries(sections).flatMap(([title, text]) => (text ? `## ${title}\n${text}` : [])),
    "Submit a validated TaskReport with submit_task_report before finishing.",
  ].join("\n\n");
}
