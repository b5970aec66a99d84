import { z } from "zod";
import { Actor } from "@/server/protocol/actor";
import { Exchange, Round, type TraceItemReason } from "@/server/protocol/run/records";
import { RetryFrom } from "./objects";

export const TraceStatus = z.enum([
  "running",
  "validating",
  "awaiting_review",
  "accepted",
  "failed",
  "superseded",
  "revision_requested",
  "abandoned",
]);
export type TraceStatus = z.infer<typeof TraceStatus>;

export const ValidationOutcome = z.enum(["passed", "failed"]);
export type ValidationOutcome = z.infer<typeof ValidationOutcome>;

export const Check = z.strictObject({ index: z.number(), met: z.boolean(), evidence: z.string() });
export type Check = z.infer<typeof Check>;

export const ValidationResult = z
  .object({
    outcome: ValidationOutcome,
    reason: z.string(),
    criteria: z.array(Check),
    constraints: z.array(Check),
    issues: z.array(z.string()),
    retry_from: RetryFrom.nullable(),
    validated_by: Actor,
    unclear: z.boolean(),
    /** Null where no model was asked. */
    exchange: Exchange.extend({ independence: Round.shape.independence }).nullable(),
  })
  .meta({ id: "ValidationResult" });
export type ValidationResult = z.infer<typeof ValidationResult>;

export const TraceBound = z.enum(["revision_cap", "replan_cap", "failure_cap"]);
export type TraceBound = z.infer<typeof TraceBound>;

export function isAlarm(reason: TraceItemReason): boolean {
  return reason !== "validation_needed" && reason !== "review_needed";
}

/** Traces by status, with `owed` (the parent has an action to take) `needs_person`, and `held` (its review waits for a person). Zeroes are left out. */
export const Counts = z.partialRecord(
  z.enum([...TraceStatus.options, "total", "owed", "needs_person", "held"]),
  z.int(),
);
export type Counts = z.infer<typeof Counts>;
