import type { Actor } from "@/server/protocol/actor";
import { ROOT } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import { requirePerson } from "@/server/protocol/run/guards";
import { park, parkIfOverBudget, type Setback } from "@/server/protocol/run/park";
import type { TraceItemReason } from "@/server/protocol/run/records";
import { missingModel } from "@/server/protocol/run/request-review";
import { hasEnded } from "@/server/protocol/run/state";
import { plural } from "@/server/protocol/text";
import { refuse, type Turn } from "@/server/protocol/turn";
import { isBuilding, refuseInState, requireAttempt, requireBuilding } from "./guards";
import type { Ruling } from "./objects";
import type { ValidationOutcome, ValidationResult } from "./records";
import { reviewReport } from "./review";
import { parentOf, standingOutcome, type Trace, traceAt } from "./state";

export function plainResult(
  outcome: ValidationOutcome,
  reason: string,
  validated_by: Actor,
): ValidationResult {
  const unchecked = { criteria: [], constraints: [], retry_from: null, unclear: false, exchange: null };
  return { ...unchecked, outcome, reason, issues: outcome === "failed" ? [reason] : [], validated_by };
}

function askPersonToValidate(turn: Turn, trace: number, why: string, reason: TraceItemReason): void {
  const detail = `“${traceAt(turn.state, trace).title}” has reported. ${why}`;
  turn.follow({ type: "trace_flagged", trace, reason, detail, child: null });
}

function askPersonToReview(turn: Turn, child: Trace): void {
  if (child.attention) return;
  const detail = `“${child.title}” has reported, and in this project a person reviews reports at this depth.`;
  turn.follow({ type: "trace_flagged", trace: child.number, reason: "review_needed", detail, child: null });
}

export function requestValidation(turn: Turn, trace: number): void {
  const missing = missingModel(turn.given, traceAt(turn.state, trace).author.family);
  if (missing) {
    askPersonToValidate(turn, trace, missing.detail, "validation_needed");
    return;
  }
  turn.follow({ type: "validation_requested", trace });
  if (isBuilding(turn.run)) parkIfOverBudget(turn);
}

export function settleValidation(turn: Turn, number: number, result: ValidationResult): void {
  const overrules = traceAt(turn.state, number).status === "awaiting_review";
  const { outcome, exchange, validated_by } = result;
  const tokens = exchange ? totalTokens(exchange.tokens) : 0;
  const body = turn.given.keep(result);
  turn.emit({ type: "validation_given", trace: number, outcome, body, overrules, tokens }, validated_by);

  const trace = traceAt(turn.state, number);
  if (number === ROOT) settleRoot(turn, outcome);
  else if (trace.path.length <= turn.given.settings.person_review_depth) askPersonToReview(turn, trace);
}

function settleRoot(turn: Turn, outcome: ValidationOutcome): void {
  const { report, root_validations_spent: spent } = traceAt(turn.state, ROOT);
  if (outcome === "passed") {
    turn.follow({ type: "run_ended", status: "completed", reason: null });
  } else if (report?.outcome === "partial" || report?.outcome === "failed") {
    park(turn, "root_unfinished", `The root agent reports its work as ${report.outcome}.`);
  } else if (spent >= turn.given.settings.max_root_validations + (turn.run.extra.root_validations ?? 0)) {
    park(turn, "root_validation_cap", `The final result has failed validation ${plural(spent, "time")}.`);
  } else {
    turn.follow({ type: "root_returned", trace: ROOT });
  }
}

type Answered = { trace: number; ticket: number };

export function recordValidation(
  turn: Turn,
  { trace, ticket, result }: Answered & { result: ValidationResult },
): void {
  if (traceAt(turn.state, trace).ticket !== ticket || !isBuilding(turn.run)) {
    const tokens = result.exchange ? totalTokens(result.exchange.tokens) : 0;
    turn.emit({ type: "validation_late", trace, body: turn.given.keep(result), tokens });
    return;
  }
  settleValidation(turn, trace, result);
  parkIfValidationsCostTooMuch(turn);
}

/** A person may validate meanwhile. The request stands, so the work also goes on when the model recovers. */
export function recordNoValidation(
  turn: Turn,
  { trace, ticket, kind, cause, tokens }: Answered & Setback,
): void {
  if (tokens > 0) turn.emit({ type: "tokens_spent", tokens });
  const { ticket: wanted, attention } = traceAt(turn.state, trace);
  if (wanted !== ticket || hasEnded(turn.run)) return;
  const reason = kind === "daily_budget" ? kind : "validation_needed";
  if (attention?.reason !== reason || kind === "server_failed")
    askPersonToValidate(turn, trace, `No model could validate it. ${cause}`, reason);
  parkIfValidationsCostTooMuch(turn);
}

function parkIfValidationsCostTooMuch(turn: Turn): void {
  const root = traceAt(turn.state, ROOT);
  if (isBuilding(turn.run) && (root.below.validating || root.status === "validating")) parkIfOverBudget(turn);
}

export type Validate = {
  trace: number;
  attempt: number;
  outcome: ValidationOutcome;
  reason: string;
  seen: ValidationOutcome | "none" | null;
  review: Ruling | null;
};

/** A person validates or overrules, and may review in the same step. */
export function validate(
  turn: Turn,
  { trace: number, attempt, outcome, reason, review, seen }: Validate,
): void {
  requirePerson(turn);
  requireBuilding(turn);
  const trace = traceAt(turn.state, number);
  if (trace.status !== "validating" && trace.status !== "awaiting_review")
    refuseInState(turn, trace, "be validated");
  requireAttempt(trace, attempt);
  const standing = standingOutcome(trace.report) ?? "none";
  if (seen && seen !== standing) {
    throw new Refusal(
      "stale",
      `The report has ${standing} a validation that you have not seen. Read that before you overrule it.`,
    );
  }
  const parent = parentOf(trace);
  if (parent === null && review) refuse("The root has no parent to review it. Send the validation alone.");
  if (parent === null && trace.status === "awaiting_review" && outcome === "failed") {
    refuse("This result has failed already. Pass it, or resume or reject the run.");
  }

  settleValidation(turn, number, plainResult(outcome, reason, turn.given.actor));
  if (parent !== null && review)
    reviewReport(turn, { trace: parent, child: number, attempt, ruling: review });
}
