import { z } from "zod";
import { SYSTEM } from "@/server/protocol/actor";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { traceId } from "@/server/protocol/ids";
import { badField } from "@/server/protocol/request-error";
import { missingModel } from "@/server/protocol/run/missing-model";
import { budgetOf } from "@/server/protocol/run/state";
import { closeTraces, liveBelow } from "@/server/protocol/trace/close";
import type { OnTrace } from "@/server/protocol/trace/inputs";
import { GetTraceInput } from "@/server/protocol/trace/inputs";
import type { RecordedReason, ValidationResult } from "@/server/protocol/trace/records";
import { recordReport } from "@/server/protocol/trace/report";
import type { Trace } from "@/server/protocol/trace/state";
import { isLive, reportsOf } from "@/server/protocol/trace/state";
import { askPersonToValidate, requestValidation, settleValidation } from "@/server/protocol/trace/validate";
import { closingReport } from "@/server/protocol/work/closing-report";
import { Evidence } from "@/server/protocol/work/evidence";
import { requireDiffWithinLimit, unsentFiles } from "@/server/protocol/work/evidence-size";
import { changeDigest } from "@/server/protocol/work/terms";
import { needsNoVerdict, RECORDED_TEXTS } from "./recorded";
import { requireSubAgent, resumeSubAgent } from "./resume";

/** The verdict that stands on the last report which the sub-agent made itself. */
type Facts = OnTrace & { verdict: ValidationResult | null };

/** The framework's reports, for a sub-agent that was gone, say nothing of its work. */
export const ownReports = (trace: Trace) => reportsOf(trace).filter(({ outcome }) => outcome === "satisfied");

/** Word of a sub-agent comes late and twice, so what is known already changes nothing. */
export const reportSubAgent = defineCommand({
  input: GetTraceInput.extend({
    message: z.string().nullable().describe("Its last message. Null where it is gone and left none."),
    evidence: Evidence.nullish().describe("The files that it changed. No check is run for a sub-agent."),
    more_work: z.boolean().nullish().describe("Its parent has handed it more than its brief."),
  }),
  rule(context, { message, evidence, more_work }, { trace: number, verdict }: Facts) {
    const trace = requireSubAgent(context, number);
    if (message === null) {
      if (trace.status === "running") closeTraces(context, number, [number, ...liveBelow(context, trace)]);
      return;
    }
    if (isLive(trace) && trace.status !== "running") return;
    if (evidence) requireDiffWithinLimit(evidence);
    if (evidence?.checks.length)
      throw badField(["evidence", "checks"], "A sub-agent's evidence has no checks.");

    const report = closingReport(traceId(context.run.id, number), message);
    const changed = evidence?.files.length ? evidence : undefined;
    const change = changed && changeDigest(changed);
    const earlier = ownReports(trace);
    const isUnchanged = earlier.length > 0 && earlier.at(-1)?.observed?.change === change;
    const body = context.given.keep(report);
    if (isUnchanged && earlier.some((each) => each.body === body) && !wasReopened(trace)) return;

    closeTraces(context, number, liveBelow(context, resumeSubAgent(context, number, "report")));
    const { actor: collected_by, at: created_at, keep } = context.given;
    const observed =
      changed && change
        ? { evidence: keep(changed), change, files: changed.files.length, collected_by, created_at }
        : undefined;
    recordReport(context, number, report, observed);
    if (!changed) context.follow({ type: "report_recorded", trace: number, reason: "unchanged" });
    else if (isUnchanged && verdict) settleValidation(context, number, sameVerdict(verdict));
    else judge(context, trace, more_work ? "more_work" : whyNotJudged(context, trace, changed));
  },
});

/** Late word of a child has opened it again, and its report must close it. */
function wasReopened(trace: Trace): boolean {
  const review = trace.reviews.at(-1);
  const wasSentBack =
    review?.decision === "REVISE_CHILD" && review.attempt === reportsOf(trace).at(-1)?.attempt;
  return trace.status === "running" && !wasSentBack;
}

/** Unchanged work is not judged twice. */
const sameVerdict = (verdict: ValidationResult): ValidationResult => ({
  ...verdict,
  validated_by: SYSTEM,
  exchange: null,
});

function whyNotJudged(
  { run, given }: DecisionContext,
  trace: Trace,
  evidence: Evidence,
): RecordedReason | undefined {
  if (!trace.sub_agent?.brief_known) return "no_brief";
  if (unsentFiles(evidence) > 0) return "too_large";
  if (missingModel(given, trace.author.family)) return "no_model";
  if (run.tokens_spent >= budgetOf(run, given.settings) / 2) return "budget";
}

function judge(context: DecisionContext, trace: Trace, reason: RecordedReason | undefined): void {
  const { number } = trace;
  if (!reason) requestValidation(context, number);
  else if (needsNoVerdict(context, trace)) context.follow({ type: "report_recorded", trace: number, reason });
  else askPersonToValidate(context, number, RECORDED_TEXTS[reason], "review_needed");
}
