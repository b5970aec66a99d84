import { z } from "zod";
import { Actor } from "@/server/protocol/actor";
import { Severity, Tokens, Verdict } from "@/server/protocol/review/reply";

export const Scope = z.enum(["plan", "tasks", "full"]);
export type Scope = z.infer<typeof Scope>;

/** What the built-in agents do in a run that asks for them: all of it, or all but the building. */
export const Builtin = z.enum(["all", "planning"]);
export type Builtin = z.infer<typeof Builtin>;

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

export const Author = z.object({
  name: z.string().nullable(),
  model: z.string().nullable(),
  family: z.string().nullable(),
});
export type Author = z.infer<typeof Author>;

/** A stored body's SHA-256. Plans, prompts, replies and reports are kept once and referred to by it. */
export const BodyRef = z.string();
export type BodyRef = string;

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

export const Outcome = z.enum(["approved", "loop_back", "escalate"]);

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

export const Round = Exchange.extend({
  round_index: z.int(),
  revision: z.int(),
  verdict: Verdict,
  outcome: Outcome,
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
