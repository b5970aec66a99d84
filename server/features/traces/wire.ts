import { z } from "zod";
import { Actor } from "@/server/protocol/actor";
import { FreeForm, Id, Label, RootTaskAnchor } from "@/server/protocol/fields";
import { PageInput } from "@/server/protocol/paging";
import { Author, Decision, TraceItemReason } from "@/server/protocol/run/records";
import { TraceInput } from "@/server/protocol/trace/inputs";
import {
  ContextRef,
  RetryFrom,
  ReviewDecision,
  TaskBrief,
  TaskReport,
  TaskReview,
} from "@/server/protocol/trace/objects";
import { Counts, TraceStatus, ValidationResult } from "@/server/protocol/trace/records";

/** A trace without its bodies, for trees and lists. */
export const TraceRow = z
  .object({
    id: z.string(),
    run_id: z.string(),
    parent_trace_id: z.string().nullable(),
    depth: z.int(),
    ordinal: z.int().describe("Its place among its siblings, from 0."),
    title: z.string(),
    goal_id: z.string().nullable(),
    external_id: z.string().nullable(),
    status: TraceStatus,
    attempt: z.int(),
    validation: z.enum(["passed", "failed"]).nullable(),
    waits_on: z.enum(["person", "model", "parent", "agent"]).nullable(),
    attention: z
      .object({
        reason: TraceItemReason,
        detail: z.string(),
        alarm: z.boolean(),
        child_trace_id: z.string().nullable(),
      })
      .nullable(),
    sub_agent: z
      .object({
        brief_known: z.boolean(),
        recorded: z.string().nullable().describe("Why its report has no verdict."),
        changes: z
          .array(z.object({ attempt: z.int(), files: z.int() }))
          .describe("The attempts that have evidence."),
      })
      .nullable()
      .describe("A coding agent started it, and its hooks tell of it."),
    children: Counts,
    descendants: Counts,
    next: z.string().describe("What its agent should do now."),
  })
  .meta({ id: "TraceRow" });
export type TraceRow = z.infer<typeof TraceRow>;

export const PendingReview = z.object({
  child_trace_id: z.string(),
  attempt: z.int(),
  goal_id: z.string().nullable(),
  received_at_sequence: z.int(),
  task_report: TaskReport,
  validation_result: ValidationResult,
  allowed_decisions: z.array(ReviewDecision).describe("Empty for an agent where a person must review."),
});
export type PendingReview = z.infer<typeof PendingReview>;

export const PendingReplan = z.object({
  child_trace_id: z.string(),
  goal_id: z.string().nullable(),
  retry_from: RetryFrom,
  requested_at_sequence: z.int(),
  received_at_sequence: z.int().nullable(),
});

export const NextAction = z.object({
  id: z.string(),
  kind: z.enum(["delegate", "resume", "replan"]),
  child_trace_id: z.string().nullable(),
  task_brief: TaskBrief.nullable(),
  replans: z.array(PendingReplan),
});
export type NextAction = z.infer<typeof NextAction>;

export const ContextSummary = ContextRef.extend({
  source: z.string(),
  kind: z.string(),
  summary: z.string(),
}).strip();
export const ContextEntry = ContextSummary.extend({ trace_id: z.string(), bytes: z.int() });
export type ContextEntry = z.infer<typeof ContextEntry>;
export const ContextView = ContextEntry.extend({ content: z.union([z.string(), FreeForm]) });

export const TraceView = TraceRow.extend({
  url: z.string(),
  author: Author,
  anchor: RootTaskAnchor.nullable(),
  task_brief: TaskBrief.nullable(),
  task_brief_version: z.int(),
  brief_text: z.string().nullable(),
  task_report: TaskReport.nullable(),
  task_report_validation: ValidationResult.nullable(),
  feedback: z
    .object({ reason: z.string(), issues: z.array(z.string()) })
    .nullable()
    .describe("Why the last report was sent back."),
  waiting: z.boolean().describe("It is not yet the caller's turn, so a `wait` would hold."),
  decisions: z.array(Decision).describe("On the root: people's decisions on the run, with their notes."),
  corrections_left: z.int(),
  pending_reviews: z
    .array(PendingReview)
    .describe("The first 20; `children.awaiting_review` counts them all."),
  next_actions: z.array(NextAction).describe("The first 20, and every replan."),
  allowed_decisions: z.array(ReviewDecision).describe("For the review of this trace's own report."),
  ancestors: z
    .array(z.object({ id: z.string(), ordinal: z.int(), title: z.string() }))
    .describe("From the root down."),
  timeline: z.array(z.object({ sequence: z.int(), status: TraceStatus })),
}).meta({ id: "Trace" });
export type TraceView = z.infer<typeof TraceView>;

export const Children = z.object({ children: z.array(TraceView.extend({ token: z.string() })) });
export type Children = z.infer<typeof Children>;

const PastReport = z.object({
  attempt: z.int(),
  submitted_at_sequence: z.int(),
  report: TaskReport,
  validation: ValidationResult.nullable(),
  overruled: z.array(ValidationResult),
});
export type PastReport = z.infer<typeof PastReport>;

const PastReview = TaskReview.safeExtend({
  attempt: z.int(),
  reviewed_at_sequence: z.int(),
  reviewed_by: Actor,
  pending_review: z.object({ goal_id: z.string().nullable(), received_at_sequence: z.int() }),
});
export type PastReview = z.infer<typeof PastReview>;

const PastBrief = z.object({ version: z.int(), task_brief: TaskBrief, effective_at_sequence: z.int() });

/** A trace's own past, at a cost that does not depend on its children. */
export const TraceHistory = z.object({
  briefs: z.array(PastBrief).describe("Every version, the current one last."),
  reports: z.array(PastReport).describe("Every report, the newest last."),
  reviews: z.array(PastReview).describe("Of this trace's reports."),
});
export type TraceHistory = z.infer<typeof TraceHistory>;

export const ProtocolState = z.object({
  task_brief: TaskBrief.nullable(),
  task_brief_version: z.int(),
  task_brief_effective_at_sequence: z.int(),
  task_brief_history: z.array(PastBrief),
  task_report: TaskReport.nullable(),
  task_report_submitted_at_sequence: z.int().nullable(),
  task_report_validation: ValidationResult.nullable(),
  report_history: z.array(PastReport),
  pending_reviews: z.record(z.string(), PendingReview),
  reviews: z.array(PastReview).describe("Of its children's reports."),
  next_actions: z.array(NextAction),
  pending_replans: z.array(PendingReplan),
  root_validation_attempts: z.int(),
  root_validation_history: z.array(ValidationResult),
  root_validation_passed: z.boolean(),
  protocol_correction_attempts: z.int(),
});
export type ProtocolState = z.infer<typeof ProtocolState>;

export const RewindPreview = z.object({
  refusal: z.string().nullable().describe("Why this rewind is not allowed."),
  abandoned: z.int(),
  restored: z.int(),
  changes: z
    .array(z.object({ id: z.string(), title: z.string(), from: TraceStatus, to: TraceStatus }))
    .describe("The first 50, those abandoned before the rest."),
});
export type RewindPreview = z.infer<typeof RewindPreview>;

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
