import { z } from "zod";
import { Actor, PersonRef } from "@/server/protocol/actor";
import { Severity, Tokens, Verdict } from "@/server/protocol/review/reply";
import { Count, Sha256, ShortText, Uuid } from "@/server/protocol/stored-fields";
import { CheckoutFacts } from "@/server/protocol/work/evidence";

export const Scope = z.enum(["plan", "tasks", "full"]);
export type Scope = z.infer<typeof Scope>;

/** What the built-in agents do in a run that asks for them: all of it, or all but the building. */
export const Builtin = z.enum(["all", "planning"]);

export const AgentRole = z.enum(["clarifier", "planner", "builder"]);
export type AgentRole = z.infer<typeof AgentRole>;

export const Phase = z.enum(["intake", "clarify", "plan", "review", "build", "done"]);
export type Phase = z.infer<typeof Phase>;

export const RunStatus = z.enum(["active", "parked", "completed", "failed", "stopped"]);
export type RunStatus = z.infer<typeof RunStatus>;

export const WaitingOn = z.enum(["agent", "model", "person", "nobody"]);
export type WaitingOn = z.infer<typeof WaitingOn>;

export const ParkedReason = z.enum([
  "round_cap",
  "no_progress",
  "disputed",
  "escalated",
  "reviewer_unavailable",
  "planner_unavailable",
  "budget",
  "daily_budget",
  "server_failed",
  "root_validation_cap",
  "root_unfinished",
]);
export type ParkedReason = z.infer<typeof ParkedReason>;

/** Why an active run waits for a person. */
export const PersonReason = z.enum([
  "no_reviewer",
  "same_family",
  "too_long",
  "person_policy",
  "confirm_approval",
  "refused_before",
  "rounds_spent",
  "anchor_needed",
  "questions_asked",
  "anchor_proposed",
]);
export type PersonReason = z.infer<typeof PersonReason>;

export const TraceItemReason = z.enum([
  "validation_needed",
  "review_needed",
  "signature_needed",
  "daily_budget",
  "revision_cap",
  "replan_cap",
  "failure_cap",
]);
export type TraceItemReason = z.infer<typeof TraceItemReason>;

export const ItemReason = z.enum([
  ...ParkedReason.options,
  ...PersonReason.options,
  ...TraceItemReason.exclude(["daily_budget"]).options,
  "stalled",
]);
export type ItemReason = z.infer<typeof ItemReason>;

/** The reasons for which all the runs held in a project share one alarm and one row. */
export const OutageReason = ItemReason.extract([
  "reviewer_unavailable",
  "planner_unavailable",
  "daily_budget",
]);
export type OutageReason = z.infer<typeof OutageReason>;

export function isOutage(reason: string): reason is OutageReason {
  return OutageReason.options.some((each) => each === reason);
}

export const Author = z.object({
  name: z.string().nullable(),
  model: z.string().nullable(),
  family: z.string().nullable(),
});
export type Author = z.infer<typeof Author>;

/** A stored body's SHA-256. Plans, prompts, replies and reports are kept once and referred to by it. */
export const BodyRef = z.string();
export type BodyRef = string;

export const RunBound = z.enum(["rounds", "no_progress", "budget", "root_validations"]);
export type RunBound = z.infer<typeof RunBound>;

/** Pages link to it, so it has no other scheme. */
export const PullRequest = z
  .url({ protocol: /^https?$/, error: "must be an http or https address" })
  .max(1000);

/** What a run starts with. */
export const RunOrigin = z.object({
  id: Uuid,
  project_id: Uuid,
  scope: Scope,
  title: ShortText,
  external_id: ShortText.nullable(),
  /** How many runs had this `external_id` before. */
  generation: Count,
  repository: ShortText.nullable(),
  author: Author,
  anchor: Sha256.nullable(),
  request: Sha256.nullable(),
  max_review_rounds: Count,
  /** A person has refused this work, so a model's approval is not enough. */
  person_required: z.boolean(),
  /** Only in runs stored in format 1: short digests of plans that were refused under this `external_id`. */
  refused_before: z.array(ShortText).optional(),
  builtin: Builtin.optional(),
  /** Where the work is done, for a run that a hook or the command started there. */
  checkout: CheckoutFacts.optional(),
  /** Where the plan of a run with no checkout was made, so that CI can find a branch's plan. */
  planned_in: CheckoutFacts.optional(),
  pull_request: PullRequest.optional(),
  /** The person whose agent started it, with their personal key. */
  owner: PersonRef.optional(),
});
export type RunOrigin = z.infer<typeof RunOrigin>;

export const Revision = z.object({
  revision: z.int(),
  digest: z.string(),
  format: z.enum(["text", "json"]),
  bytes: z.int(),
  body: BodyRef,
  attachments: z.array(z.object({ name: z.string(), bytes: z.int(), body: BodyRef })),
  by: Actor,
  created_at: z.string(),
  /** The run's version that first showed this revision refused. */
  refused_in_version: z.int().nullable(),
});
export type Revision = z.infer<typeof Revision>;

/** A plan as it is submitted, before it is a revision. */
export const Draft = Revision.pick({
  digest: true,
  format: true,
  bytes: true,
  body: true,
  attachments: true,
});
export type Draft = z.infer<typeof Draft>;

export const FindingStatus = z.enum(["open", "resolved", "waived"]);

export const Finding = z
  .object({
    id: z.string(),
    severity: Severity,
    title: z.string(),
    detail: z.string(),
    quote: z.string().nullable(),
    status: FindingStatus,
    origin: z.enum(["structured", "free_text", "person"]),
    by: Actor,
    revision: z.int(),
    /** Null for a person's finding. */
    round_index: z.int().nullable(),
    /** What happened to it since, oldest first. */
    history: z.array(
      z.object({
        kind: z.enum(["rebutted", "still_open", "resolved", "waived"]),
        note: z.string(),
        by: Actor,
        revision: z.int(),
        round_index: z.int().nullable(),
      }),
    ),
  })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof Finding>;

export const NewFinding = Finding.pick({
  severity: true,
  title: true,
  detail: true,
  quote: true,
  origin: true,
});
export type NewFinding = z.infer<typeof NewFinding>;

export const RoundOutcome = z.enum(["approved", "loop_back", "escalate"]);

/** Who answered, at what cost, and where the exchange is kept. */
export const Exchange = z.object({
  reviewer: z.string(),
  model: z.string(),
  family: z.string().nullable(),
  tokens: Tokens,
  duration_ms: z.int(),
  /** What the reviewer could see. */
  saw: z.object({
    attachments: z.array(z.string()),
    conventions: z.boolean(),
    workspace: z.string().nullable(),
  }),
  /** The prompt and the raw replies. */
  transcript: BodyRef,
});
export type Exchange = z.infer<typeof Exchange>;

/** An answer to a request that no longer stood. */
export const LateVerdict = Exchange.extend({ revision: z.int(), verdict: Verdict, created_at: z.string() });
export type LateVerdict = z.infer<typeof LateVerdict>;

export const Round = Exchange.extend({
  round_index: z.int(),
  revision: z.int(),
  verdict: Verdict,
  outcome: RoundOutcome,
  summary: z.string(),
  unclear: z.boolean(),
  independence: z.enum(["verified", "not_verified", "same_family"]),
  repeat_of: z
    .object({ run_id: z.string(), round_index: z.int() })
    .optional()
    .describe("The round that refused the same text before. No model was asked again."),
  created_at: z.string(),
});
export type Round = z.infer<typeof Round>;

export const DecisionKind = z.enum([
  "approve",
  "request_changes",
  "reject",
  "resume",
  "escalate",
  "review_again",
]);
export type DecisionKind = z.infer<typeof DecisionKind>;

export const Comment = z.object({ text: z.string(), quote: z.string().nullable() });
export type Comment = z.infer<typeof Comment>;

export const Decision = z.object({
  decision: DecisionKind,
  revision: z.int(),
  reason: z.string().nullable(),
  comments: z.array(Comment),
  /** It took back an approval. */
  revoked: z.boolean(),
  by: Actor,
  created_at: z.string(),
});
export type Decision = z.infer<typeof Decision>;

export const AllowedDecision = z.object({
  decision: DecisionKind,
  label: z.string(),
  effect: z.string(),
  needs_reason: z.boolean(),
  /** Present where the decision raises a bound. */
  extra: z.object({ unit: z.string(), default: z.int() }).nullable(),
});
export type AllowedDecision = z.infer<typeof AllowedDecision>;

export const TranscriptView = z.object({
  prompt: z.string(),
  replies: z.array(z.string()).describe("Two where the first was unclear."),
});
export type TranscriptView = z.infer<typeof TranscriptView>;
