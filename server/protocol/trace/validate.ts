import type { Actor } from "@/server/protocol/actor";
import { defineCommand, defineReviewCommand, fromServer } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { ROOT } from "@/server/protocol/ids";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import { missingModel } from "@/server/protocol/run/missing-model";
import { type Outage, park, parkIfOverBudget } from "@/server/protocol/run/park";
import type { TraceItemReason } from "@/server/protocol/run/records";
import { hasEnded } from "@/server/protocol/run/state";
import { needsNoVerdict } from "@/server/protocol/sub-agent/recorded";
import { plural } from "@/server/protocol/text";
import { recallWork, repeatedResult, subjectOf } from "@/server/protocol/work/refusals";
import { completeRun } from "@/server/protocol/work/sign";
import { attemptsAllowed, isObserved, workOf } from "@/server/protocol/work/state";
import { isBuilding } from "./guards";
import type { ValidationOutcome, ValidationResult } from "./records";
import { authorAt, type Trace, traceAt } from "./state";

export function plainResult(
  outcome: ValidationOutcome,
  reason: string,
  validated_by: Actor,
): ValidationResult {
  const unchecked = { criteria: [], constraints: [], retry_from: null, unclear: false, exchange: null };
  return { ...unchecked, outcome, reason, issues: outcome === "failed" ? [reason] : [], validated_by };
}

export function askPersonToValidate(
  context: DecisionContext,
  trace: number,
  why: string,
  reason: TraceItemReason,
): void {
  const isWork = trace === ROOT && isObserved(context.run);
  const detail = isWork ? why : `“${traceAt(context.state, trace).title}” has reported. ${why}`;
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
  const missing = missingModel(context.given, authorAt(context.run, traceAt(context.state, trace)).family);
  if (missing) {
    askPersonToValidate(context, trace, missing.detail, "validation_needed");
    return;
  }
  context.follow({ type: "validation_requested", trace });
  if (isBuilding(context.run)) parkIfOverBudget(context);
}

export function emitValidation(
  context: DecisionContext,
  trace: number,
  result: ValidationResult,
  overrules = false,
): void {
  const { outcome, exchange, validated_by } = result;
  const tokens = exchange ? totalTokens(exchange.tokens) : 0;
  const body = context.given.keep(result);
  context.emit({ type: "validation_given", trace, outcome, body, overrules, tokens }, validated_by);
}

export function settleValidation(context: DecisionContext, number: number, result: ValidationResult): void {
  emitValidation(context, number, result, traceAt(context.state, number).status === "awaiting_review");
  const trace = traceAt(context.state, number);
  if (number === ROOT) settleRoot(context, result.outcome);
  else if (trace.path.length <= context.given.settings.person_review_depth) askPersonToReview(context, trace);
}

function settleRoot(context: DecisionContext, outcome: ValidationOutcome): void {
  const { report, root_validations_spent: spent } = traceAt(context.state, ROOT);
  if (outcome === "passed") {
    completeRun(context);
  } else if (report?.outcome === "partial" || report?.outcome === "failed") {
    park(context, "root_unfinished", `The root agent reports its work as ${report.outcome}.`);
  } else if (spent >= attemptsAllowed(context.run, context.given.settings)) {
    const failures = plural(spent + workOf(context.run).carried, "time");
    park(context, "root_validation_cap", `The final result has failed validation ${failures}.`);
  } else {
    context.follow({ type: "root_returned", trace: ROOT });
  }
}

type Answered = { trace: number; ticket: number };

export const recordValidation = defineReviewCommand({
  input: fromServer<Answered & { result: ValidationResult }>(),
  subject: ({ run }, { trace }) => subjectOf(run, trace === ROOT ? workOf(run).attempts.at(-1) : undefined),
  rule(context, { trace, ticket, result }) {
    const isWanted = traceAt(context.state, trace).ticket === ticket && isBuilding(context.run);
    // The same work may have failed in another run meanwhile, and this answer would be its second chance.
    const earlier = isWanted && recallWork(context).model;
    const isUnread = isWanted && result.unclear && needsNoVerdict(context, traceAt(context.state, trace));
    if (!isWanted || earlier || isUnread) {
      const tokens = result.exchange ? totalTokens(result.exchange.tokens) : 0;
      context.emit({ type: "validation_late", trace, body: context.given.keep(result), tokens });
    }
    if (!isWanted) return;
    if (isUnread) context.follow({ type: "report_recorded", trace, reason: "no_model" });
    else settleValidation(context, trace, earlier ? repeatedResult(earlier) : result);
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
    if (needsNoVerdict(context, traceAt(context.state, trace)))
      context.follow({ type: "report_recorded", trace, reason: "no_model" });
    else if (attention?.reason !== reason || kind === "server_failed")
      askPersonToValidate(context, trace, `No model could validate it. ${cause}`, reason);
    parkIfValidationsCostTooMuch(context);
  },
});

function parkIfValidationsCostTooMuch(context: DecisionContext): void {
  const root = traceAt(context.state, ROOT);
  if (isBuilding(context.run) && (root.below.validating || root.status === "validating"))
    parkIfOverBudget(context);
}
