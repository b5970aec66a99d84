import { z } from "zod";
import { FilledTextList, FreeForm, Text, TextList } from "@/server/protocol/fields";
import { isJsonObject, type JsonObject } from "@/server/protocol/text";

/** Checks a rule over `fields` whenever those are sound, so that one answer lists every fault. */
function over(message: string, ...fields: string[]) {
  const touches = ({ path = [] }: z.core.$ZodRawIssue) => fields.includes(String(path[0]));
  return {
    message,
    when: ({ value, issues }: z.core.ParsePayload) => isJsonObject(value) && !issues.some(touches),
  };
}

export const ContextRef = z.strictObject({
  ref_id: Text,
  version: z
    .string()
    .trim()
    .regex(/^[0-9a-f]{64}$/, "must be 64 lower-case hex digits"),
});
export type ContextRef = z.infer<typeof ContextRef>;

export const TaskBrief = z.strictObject({
  objective: Text,
  reason: Text.describe("Why the parent needs this."),
  completion_criteria: FilledTextList.describe("A validator checks each one against the report's evidence."),
  expected_outputs: FilledTextList,
  parent_findings: TextList.default([]),
  context: FreeForm.default({}),
  constraints: TextList.default([]),
  context_refs: z.array(ContextRef).default([]).describe("Only refs that the parent stored or was given."),
});
export type TaskBrief = z.infer<typeof TaskBrief>;

export const Validation = z
  .strictObject({ hard_passed: z.boolean(), open_issues: TextList.default([]) })
  .describe("Your own check. It is never authoritative.");

export const NextStepSuggestion = z
  .strictObject({
    direction: z.enum(["ASCEND", "DESCEND", "REFINE", "NONE"]),
    reason: Text,
    suggested_next_task: TaskBrief.nullable().default(null),
  })
  .refine(
    ({ direction, suggested_next_task }) =>
      ["DESCEND", "REFINE"].includes(direction) === !!suggested_next_task,
    over(
      "DESCEND and REFINE need `suggested_next_task`; ASCEND and NONE refuse it",
      "direction",
      "suggested_next_task",
    ),
  );

export const ReportOutcome = z.enum(["satisfied", "partial", "failed", "protocol_error"]);
export type ReportOutcome = z.infer<typeof ReportOutcome>;

/** Kept as sent. A union would answer a wrong item with only one of its two forms. */
const TextOrObject = z
  .unknown()
  .refine(
    (item) => isJsonObject(item) || Text.safeParse(item).success,
    "must be a text that is not blank, or a JSON object",
  )
  .meta({ anyOf: [{ type: "string" }, { type: "object", additionalProperties: true }] }) as z.ZodType<
  string | JsonObject,
  string | JsonObject
>;

/** An agent that is only told "no issue" learns to keep quiet about what it saw. */
const SATISFIED_RULE =
  "`satisfied` needs `hard_passed` and no open or remaining issue. If something in your brief is not done, " +
  "report `partial`. If it is a remark outside your brief, keep it: move it to `summary`, which your parent " +
  "and people read, and propose any follow-up with REFINE and `suggested_next_task`";

export const TaskReportSubmission = z
  .strictObject({
    summary: Text.describe("What was done, and any remark that is outside the brief."),
    outcome: ReportOutcome,
    validation: Validation,
    next_step_suggestion: NextStepSuggestion,
    outputs: z.array(TextOrObject).default([]),
    evidence: z.array(TextOrObject).default([]).describe("What shows that each criterion is met."),
    remaining_issues: TextList.default([]),
  })
  .refine(
    ({ outcome, validation, remaining_issues }) =>
      outcome !== "satisfied" ||
      (validation.hard_passed && validation.open_issues.length + remaining_issues.length === 0),
    over(SATISFIED_RULE, "outcome", "validation", "remaining_issues"),
  )
  .refine(
    ({ outcome, validation }) => !(validation.hard_passed && ["failed", "protocol_error"].includes(outcome)),
    over("`failed` and `protocol_error` refuse `hard_passed`", "outcome", "validation"),
  );

export const TaskReport = TaskReportSubmission.safeExtend({ child_trace_id: Text });
export type TaskReport = z.infer<typeof TaskReport>;

export const ReviewDecision = z.enum([
  "ASCEND",
  "DESCEND_AGAIN",
  "ACCEPT_REFINE",
  "REJECT_REFINE",
  "REVISE_CHILD",
  "REPLAN_CURRENT",
  "FAIL",
]);
export type ReviewDecision = z.infer<typeof ReviewDecision>;

export const RetryFrom = z.enum(["evidence", "hypothesis", "output", "task_definition"]);
export type RetryFrom = z.infer<typeof RetryFrom>;

export function taskFor(decision: ReviewDecision): "needed" | "allowed" | "refused" {
  if (decision === "ACCEPT_REFINE" || decision === "DESCEND_AGAIN") return "needed";
  return decision === "REVISE_CHILD" ? "allowed" : "refused";
}

/** A review without the ids of the two traces. */
export const Ruling = z
  .strictObject({
    decision: ReviewDecision,
    reason: Text,
    approved_next_task: TaskBrief.nullable().default(null),
    retry_from: RetryFrom.nullable().default(null),
  })
  .refine(
    ({ decision, approved_next_task: task, retry_from }) =>
      taskFor(decision) !== (task ? "refused" : "needed") && (decision === "REPLAN_CURRENT") === !!retry_from,
    "`approved_next_task` is needed by ACCEPT_REFINE and DESCEND_AGAIN, allowed for REVISE_CHILD and refused " +
      "otherwise; `retry_from` is needed by REPLAN_CURRENT and refused otherwise",
  );
export type Ruling = z.infer<typeof Ruling>;

export const TaskReview = Ruling.safeExtend({ parent_trace_id: Text, child_trace_id: Text });

export const plainRuling = (decision: ReviewDecision, reason: string): Ruling => ({
  decision,
  reason,
  approved_next_task: null,
  retry_from: null,
});
