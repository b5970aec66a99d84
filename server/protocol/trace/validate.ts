import { z } from "zod";
import type { Actor } from "@/server/protocol/actor";
import { defineCommand, fromServer } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { Note } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import { RequestError, refuse } from "@/server/protocol/request-error";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import { requirePerson } from "@/server/protocol/run/guards";
import { type Outage, park, parkIfOverBudget } from "@/server/protocol/run/park";
import type { TraceItemReason } from "@/server/protocol/run/records";
import { missingModel } from "@/server/protocol/run/request-review";
import { hasEnded } from "@/server/protocol/run/state";
import { plural } from "@/server/protocol/text";
import { isBuilding, refuseInState, requireAttempt, requireBuilding } from "./guards";
import { GetTraceInput, type OnTrace } from "./inputs";
import { Ruling } from "./objects";
import { ValidationOutcome, type ValidationResult } from "./records";
import { applyRuling } from "./review";
import { parentOf, standingOutcome, type Trace, traceAt } from "./state";

export function plainResult(
  outcome: ValidationOutcome,
  reason: string,
  validated_by: Actor,
): ValidationResult {
  const unchecked = { criteria: [], constraints: [], retry_from: null, unclear: false, exchange: null };
  return { ...unchecked, outcome, reason, issues: outcome === "failed" ? [reason] : [], validated_by };
}

function askPersonToValidate(
  context: DecisionContext,
  trace: number,
  why: string,
  reason: TraceItemReason,
): void {
  const detail = `“${traceAt(context.state, trace).title}” has reported. ${why}`;
  context.follow({ type: "trace_flagged", trace, reason, detail, child: null });
}

function askPersonToReview(context: DecisionContext, child: Trace): void {
  if (child.attention) return;
  const detail = `“${child.title}” has reported, and in this project a person reviews reports at this depth.`;
  context.follow({
    type: "trace_flagged",
    trace: child.number,
    reason: "review_needed",
    detail,
    child: null,
  });
}

export function requestValidation(context: DecisionContext, trace: number): void {
  const missing = missingModel(context.given, traceAt(context.state, trace).author.family);
  if (missing) {
    askPersonToValidate(context, trace, missing.detail, "validation_needed");
    return;
  }
  context.follow({ type: "validation_requested", trace });
  if (isBuilding(context.run)) parkIfOverBudget(context);
}

export function settleValidation(context: DecisionContext, number: number, result: ValidationResult): void {
  const overrules = traceAt(context.state, number).status === "awaiting_review";
  const { outcome, exchange, validated_by } = result;
  const tokens = exchange ? totalTokens(exchange.tokens) : 0;
  const body = context.given.keep(result);
  context.emit({ type: "validation_given", trace: number, outcome, body, overrules, tokens }, validated_by);

  const trace = traceAt(context.state, number);
  if (number === ROOT) settleRoot(context, outcome);
  else if (trace.path.length <= context.given.settings.person_review_depth) askPersonToReview(context, trace);
}

function settleRoot(context: DecisionContext, outcome: ValidationOutcome): void {
  const { report, root_validations_spent: spent } = traceAt(context.state, ROOT);
  if (outcome === "passed") {
    context.follow({ type: "run_ended", status: "completed", reason: null });
  } else if (report?.outcome === "partial" || report?.outcome === "failed") {
    park(context, "root_unfinished", `The root agent reports its work as ${report.outcome}.`);
  } else if (
    spent >=
    context.given.settings.max_root_validations + (context.run.extra.root_validations ?? 0)
  ) {
    park(context, "root_validation_cap", `The final result has failed validation ${plural(spent, "time")}.`);
  } else {
    context.follow({ type: "root_returned", trace: ROOT });
  }
}

type Answered = { trace: number; ticket: number };

export const recordValidation = defineCommand({
  input: fromServer<Answered & { result: ValidationResult }>(),
  rule(context, { trace, ticket, result }) {
    if (traceAt(context.state, trace).ticket !== ticket || !isBuilding(context.run)) {
      const tokens = result.exchange ? totalTokens(result.exchange.tokens) : 0;
      context.emit({ type: "validation_late", trace, body: context.given.keep(result), tokens });
      return;
    }
    settleValidation(context, trace, result);
    parkIfValidationsCostTooMuch(context);
  },
});

/** A person may validate meanwhile. The request stands, so the work also goes on when the model recovers. */
export const recordNoValidation = defineCommand({
  input: fromServer<Answered & Outage>(),
  rule(context, { trace, ticket, kind, cause, tokens }) {
    if (tokens > 0) context.emit({ type: "tokens_spent", tokens });
    const { ticket: wanted, attention } = traceAt(context.state, trace);
    if (wanted !== ticket || hasEnded(context.run)) return;
    const reason = kind === "daily_budget" ? kind : "validation_needed";
    if (attention?.reason !== reason || kind === "server_failed")
      askPersonToValidate(context, trace, `No model could validate it. ${cause}`, reason);
    parkIfValidationsCostTooMuch(context);
  },
});

function parkIfValidationsCostTooMuch(context: DecisionContext): void {
  const root = traceAt(context.state, ROOT);
  if (isBuilding(context.run) && (root.below.validating || root.status === "validating"))
    parkIfOverBudget(context);
}

/** A person validates or overrules, and may review in the same step. */
export const validateReport = defineCommand({
  input: GetTraceInput.extend({
    attempt: z.int(),
    outcome: ValidationOutcome,
    reason: Note,
    seen: z
      .enum(["none", ...ValidationOutcome.options])
      .nullish()
      .describe("The validation that you read. If another stands by now, the call is refused."),
    review: Ruling.nullish().describe("Reviews the report in the same step."),
  }),
  rule(context, { attempt, outcome, reason, review, seen }, { trace: number }: OnTrace) {
    requirePerson(context);
    requireBuilding(context);
    const trace = traceAt(context.state, number);
    if (trace.status !== "validating" && trace.status !== "awaiting_review")
      refuseInState(context, trace, "be validated");
    requireAttempt(trace, attempt);
    const standing = standingOutcome(trace.report) ?? "none";
    if (seen && seen !== standing) {
      throw new RequestError(
        "stale",
        `The report has ${standing} a validation that you have not seen. Read that before you overrule it.`,
      );
    }
    const parent = parentOf(trace);
    if (parent === null && review) refuse("The root has no parent to review it. Send the validation alone.");
    if (parent === null && trace.status === "awaiting_review" && outcome === "failed")
      refuse("This result has failed already. Pass it, or resume or reject the run.");

    settleValidation(context, number, plainResult(outcome, reason, context.given.actor));
    if (parent !== null && review) applyRuling(context, parent, number, attempt, review);
  },
});
