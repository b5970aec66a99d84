import { z } from "zod";
import { LIMITS } from "./limits";

const CAP_RULE = `must be a whole number from 1 to ${LIMITS.reviewRounds}`;
export const DEFAULT_ROUND_CAP = 3;
export const RoundCap = z.int(CAP_RULE).min(1, CAP_RULE).max(LIMITS.reviewRounds, CAP_RULE);
/** The cap as an environment variable or a flag spells it. */
export const RoundCapText = z.string().trim().regex(/^\d+$/, CAP_RULE).transform(Number).pipe(RoundCap);

export const Policy = z.enum(["model", "model_then_person", "person"]);
export type Policy = z.infer<typeof Policy>;

const count = (fallback: number, most: number) => z.int().min(1).max(most).default(fallback);

export const ProjectSettings = z.strictObject({
  policy: Policy.default("model"),
  allow_same_family: z.boolean().default(false),
  /** Only work whose evidence came from a key that an admin marked as trusted counts for a merge. */
  require_trusted_evidence: z.boolean().default(false),
  /** People may approve, sign and waive in the runs of their own agents. */
  allow_own_signature: z.boolean().default(true),
  /** Names from COUNTERSIGN_REVIEWERS, in this project's order. Null takes them all. */
  reviewers: z.array(z.string()).nullable().default(null),
  conventions: z.string().max(100_000).default(""),
  max_review_rounds: RoundCap.nullable().default(null),
  max_child_revisions: count(3, 1000),
  max_replans: count(3, 1000),
  max_failed_children: count(100, 1_000_000),
  max_root_validations: count(3, 1000),
  token_budget: count(5_000_000, 1e12),
  daily_token_budget: count(50_000_000, 1e12),
  max_depth: count(32, 256),
  max_traces: count(200_000, 10_000_000),
  /** A person reviews the reports of traces down to this depth; the root's children are at 1. */
  person_review_depth: z.int().min(0).max(256).default(0),
  /** People's ids, in the order that an alarm reaches them. Empty means the project's admins. */
  escalation_chain: z.array(z.string()).max(50).default([]),
  /** The share of a model's verdicts that also goes to a person, blind. */
  spot_check_percent: z.number().min(0).max(100).default(5),
  acknowledge_minutes: count(30, 10_080),
});
export type ProjectSettings = z.infer<typeof ProjectSettings>;
