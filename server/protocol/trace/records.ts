import { z } from "zod";
import { Actor } from "@/server/protocol/actor";
import { Author, Exchange, Round, TraceItemReason } from "@/server/protocol/run/records";
import { Count, RefId, Sha256, ShortText, Timestamp } from "@/server/protocol/stored-fields";
import { LineComment, Place } from "@/server/protocol/work/place";
import { ReportOutcome, RetryFrom, ReviewDecision } from "./objects";

export const TraceStatus = z.enum([
  "running",
  "validating",
  "awaiting_review",
  "accepted",
  "failed",
  "superseded",
  "revision_requested",
  "abandoned",
  "recorded",
]);
export type TraceStatus = z.infer<typeof TraceStatus>;

export const ValidationOutcome = z.enum(["passed", "failed"]);
export type ValidationOutcome = z.infer<typeof ValidationOutcome>;

export const Check = z.strictObject({ index: z.number(), met: z.boolean(), evidence: z.string() });
export type Check = z.infer<typeof Check>;

export const ValidatorReply = z.strictObject({
  reason: z.string(),
  criteria: z.array(Check),
  constraints: z.array(Check),
  issues: z.array(z.string()),
  retry_from: RetryFrom.nullable(),
});

const JudgedItem = Check.extend({
  places: z.array(Place).optional().describe("Where in the observed change its `evidence` leads."),
});

export const ValidationResult = z
  .object({
    outcome: ValidationOutcome,
    ...ValidatorReply.shape,
    criteria: z.array(JudgedItem),
    constraints: z.array(JudgedItem),
    comments: z.array(LineComment).optional().describe("A person's, on the observed change."),
    validated_by: Actor,
    unclear: z.boolean(),
    /** Null where no model was asked. */
    exchange: Exchange.extend({ independence: Round.shape.independence }).nullable(),
    contract: z
      .object({ completion_criteria: z.array(z.string()), constraints: z.array(z.string()) })
      .optional()
      .describe("For the root: the items that `criteria` and `constraints` answer, from index 1."),
    repeat_of: z
      .string()
      .optional()
      .describe("The run in which the same work failed. No model was asked again."),
  })
  .meta({ id: "ValidationResult" });
export type ValidationResult = z.infer<typeof ValidationResult>;

export const TraceBound = z.enum(["revision_cap", "replan_cap", "failure_cap"]);
export type TraceBound = z.infer<typeof TraceBound>;

export function isAlarm(reason: TraceItemReason): boolean {
  return !["validation_needed", "review_needed", "signature_needed"].includes(reason);
}

/** Traces by status, with `owed` (the parent has an action to take) `needs_person`, and `held` (its review waits for a person). Zeroes are left out. */
export const Counts = z.partialRecord(
  z.enum([...TraceStatus.options, "total", "owed", "needs_person", "held"]),
  z.int(),
);
export type Counts = z.infer<typeof Counts>;

/** A stored brief, with the parts of it that the rules read. */
export const Brief = z.object({ body: Sha256, title: ShortText, refs: z.array(RefId) });
export type Brief = z.infer<typeof Brief>;

/** Why a sub-agent's report ends with no verdict. */
export const RecordedReason = z.enum([
  "unchanged",
  "no_brief",
  "more_work",
  "too_large",
  "no_model",
  "budget",
  "overtaken",
]);
export type RecordedReason = z.infer<typeof RecordedReason>;

/** The change that a hook saw a sub-agent make. */
export const ObservedChange = z.object({
  evidence: Sha256,
  change: Sha256,
  files: Count,
  collected_by: Actor,
  created_at: Timestamp,
});

export const Report = z.object({
  body: Sha256,
  outcome: ReportOutcome,
  suggests_task: z.boolean(),
  attempt: Count,
  sequence: Count,
  /** The last one stands; a person has overruled any before it. */
  validations: z.array(z.object({ outcome: ValidationOutcome, body: Sha256 })),
  observed: ObservedChange.optional(),
  recorded: RecordedReason.optional(),
});
export type Report = z.infer<typeof Report>;

export const Review = z.object({
  decision: ReviewDecision,
  /** The stored ruling, with its reason and task. */
  body: Sha256,
  retry_from: RetryFrom.nullable(),
  attempt: Count,
  batch: Count,
  sequence: Count,
  by: Actor,
});

export const Replan = z.object({
  child: Count,
  goal_id: ShortText.nullable(),
  retry_from: RetryFrom,
  requested_at_sequence: Count,
  /** The batch. */
  received_at_sequence: Count.nullable(),
  /** No child of its batch is open any more, so it is a next action. */
  ready: z.boolean(),
});
export type Replan = z.infer<typeof Replan>;

export const NewChild = z.object({
  number: Count,
  brief: Brief,
  goal_id: ShortText.nullable(),
  external_id: ShortText.nullable(),
  author: Author,
  /** A coding agent started it, and a hook tells of it. */
  sub_agent: z.object({ brief_known: z.boolean() }).optional(),
});
export type NewChild = z.infer<typeof NewChild>;
export type TraceOrigin = Omit<NewChild, "number" | "brief">;

/** Why a trace needs a person. `child` is the one whose review or action ran into this trace's bound. */
export const TraceFlag = z.object({ reason: TraceItemReason, detail: z.string(), child: Count.nullable() });

/** The part of a trace that a rewind restores. */
export const TraceProgress = z.object({
  title: ShortText,
  status: TraceStatus,
  attempt: Count,
  /** The sequence of the delegation or resumption that started this attempt. */
  batch: Count,
  brief: Sha256.nullable(),
  brief_version: Count,
  brief_since: Count,
  brief_history: z.array(z.object({ version: Count, body: Sha256, effective_at_sequence: Count })),
  given_refs: z.array(RefId),
  corrections: Count,
  stopped_attempt: Count.nullable(),
  report: Report.nullable(),
  report_history: z.array(Report),
  /** The sequence of the validation request whose answer still counts. */
  ticket: Count.nullable(),
  attention: TraceFlag.extend({
    alarm: z.boolean(),
    sequence: Count,
    since: Timestamp,
    to: z.string().nullable(),
  }).nullable(),
  // A parent may have thousands of children, so what concerns one child is kept on that child.
  reviews: z.array(Review),
  /** The next action that this trace's review left to its parent. */
  owed: z
    .object({ kind: z.enum(["delegate", "resume"]), brief: Brief.nullable(), sequence: Count })
    .nullable(),
  replans: z.array(Replan),
  replans_spent: Count,
  root_validations_spent: Count,
});
export type TraceProgress = z.infer<typeof TraceProgress>;

export const ContextItem = z.object({
  ref_id: RefId,
  version: Sha256,
  trace: Count,
  source: z.string(),
  kind: z.string(),
  summary: z.string(),
  bytes: Count,
  body: Sha256,
});
export type ContextItem = z.infer<typeof ContextItem>;

/** The `kind` of the context items that people read as a run's documents. */
export const DOCUMENT_KIND = "document";
