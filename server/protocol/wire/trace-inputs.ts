import { z } from "zod";
import { FreeForm, Label, Note } from "@/server/protocol/fields";
import { Ruling, TaskBrief, TaskReportSubmission } from "@/server/protocol/trace/objects";
import { TraceBound, TraceStatus, ValidationOutcome } from "@/server/protocol/trace/records";
import { Id, PageInput, Wait } from "./common";
import { AuthorInput, ExternalId } from "./run-inputs";

export const TraceInput = z.strictObject({ id: Id.describe("The trace's id.") });
export const GetTraceInput = TraceInput.extend({ wait: Wait });

export const DelegateInput = TraceInput.extend({
  children: z
    .array(
      z.strictObject({
        brief: TaskBrief,
        goal_id: Label.nullish(),
        author: AuthorInput.nullish(),
        external_id: ExternalId.nullish(),
      }),
    )
    .min(1)
    .max(1000),
  wait: Wait,
});
export type DelegateInput = z.infer<typeof DelegateInput>;

const { $schema: _, ...reportSchema } = z.toJSONSchema(TaskReportSubmission, { io: "input" });

export const ReportInput = GetTraceInput.extend({
  attempt: z.int().describe("The attempt that you were given."),
  // Published as strict, but checked by the rules, since a bad report uses up a correction.
  report: z.unknown().meta(reportSchema as z.core.GlobalMeta) as z.ZodType<
    unknown,
    z.input<typeof TaskReportSubmission>
  >,
});
export type ReportInput = z.infer<typeof ReportInput>;

export const ValidateInput = GetTraceInput.extend({
  attempt: z.int(),
  outcome: ValidationOutcome,
  reason: Note,
  seen: z
    .enum(["none", ...ValidationOutcome.options])
    .nullish()
    .describe("The validation that you read. If another stands by now, the call is refused."),
  review: Ruling.nullish().describe("Reviews the report in the same step."),
});
export type ValidateInput = z.infer<typeof ValidateInput>;

export const ReviewInput = Ruling.safeExtend({
  id: Id.describe("The parent's id."),
  child_trace_id: Id,
  attempt: z.int().describe("The child's attempt."),
  wait: Wait,
});
export type ReviewInput = z.infer<typeof ReviewInput>;

export const ActionInput = GetTraceInput.extend({
  action_id: Id,
  note: Note.nullish().describe("Needed for a replan (what changes) and with `drop` (why)."),
  drop: z.boolean().nullish(),
});
export type ActionInput = z.infer<typeof ActionInput>;

export const StopInput = GetTraceInput.extend({
  reason: Note,
  no_report: z.boolean().nullish().describe("The agent finished without reporting."),
});
export type StopInput = z.infer<typeof StopInput>;

export const PreviewRewindInput = TraceInput.extend({ sequence: z.int().min(1) });
export type PreviewRewindInput = z.infer<typeof PreviewRewindInput>;

export const RewindInput = PreviewRewindInput.extend({ reason: Note, wait: Wait });
export type RewindInput = z.infer<typeof RewindInput>;

export const GrantInput = GetTraceInput.extend({
  bound: TraceBound.nullish().describe("By default, the one that the trace ran into."),
  extra: z.int().min(1).max(1_000_000).default(1),
});
export type GrantInput = z.infer<typeof GrantInput>;

export const StoreContextInput = TraceInput.extend({
  content: z.union([z.string().min(1), FreeForm]),
  source: Label.describe("Where it came from: a path, a command, an address."),
  kind: Label.describe("Such as log, document or code."),
  summary: Note.max(2000),
});
export type StoreContextInput = z.infer<typeof StoreContextInput>;

export const ReadContextInput = TraceInput.extend({ ref_id: Id });

export const ListTracesInput = PageInput.extend({
  id: Id.describe("The run's id."),
  open: z.boolean().optional().describe("Only traces that are running, validating or awaiting review."),
  status: TraceStatus.optional(),
  needs_person: z.boolean().optional(),
  search: Label.optional().describe("Part of the objective."),
});
export type ListTracesInput = z.infer<typeof ListTracesInput>;

export const ListChildrenInput = TraceInput.extend({
  offset: z.int().min(0).max(1e9).default(0),
  limit: PageInput.shape.limit,
  at: z.int().min(1).max(2e9).optional().describe("The tree as it was at this sequence."),
});
export type ListChildrenInput = z.infer<typeof ListChildrenInput>;
