import { z } from "zod";
import { SYSTEM } from "@/server/protocol/actor";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { describeIssues, issuesOf } from "@/server/protocol/fields";
import { ROOT, traceId } from "@/server/protocol/ids";
import { type Issue, RequestError, refuse } from "@/server/protocol/request-error";
import { withinDocumentLimit } from "@/server/protocol/size";
import { plural } from "@/server/protocol/text";
import { isObserved } from "@/server/protocol/work/state";
import { frameworkReport } from "./framework-report";
import { requireAttempt, runningTrace } from "./guards";
import { GetTraceInput, type OnTrace } from "./inputs";
import { type TaskReport, TaskReportSubmission } from "./objects";
import type { Report } from "./records";
import { isLive, openCount, parentOf, type Trace } from "./state";
import { plainResult, requestValidation, settleValidation } from "./validate";

export const CORRECTIONS = 2;
/** How many pending children a refused report names. */
export const MOST_LISTED = 20;

const { $schema: _, ...reportSchema } = z.toJSONSchema(TaskReportSubmission, { io: "input" });

export const submitReport = defineCommand({
  input: GetTraceInput.extend({
    attempt: z.int().describe("The attempt that you were given."),
    // Published as strict, but checked by the rules, since a bad report uses up a correction.
    report: z.unknown().meta(reportSchema as z.core.GlobalMeta) as z.ZodType<
      unknown,
      z.input<typeof TaskReportSubmission>
    >,
  }),
  rule(context, { attempt, report }, { trace: number }: OnTrace) {
    withinDocumentLimit(report, "The report", ["report"]);
    const trace = runningTrace(context, number, "report");
    requireAttempt(trace, attempt);
    requireNothingPending(context, trace);

    const parsed = TaskReportSubmission.safeParse(report);
    const faults: Issue[] = parsed.error ? issuesOf(parsed.error, ["report"]) : [];
    if ((report as { outcome?: unknown } | null)?.outcome === "protocol_error") {
      faults.push({
        path: ["report", "outcome"],
        message: "`protocol_error` is the server's to report; use `failed`",
      });
    }
    const id = traceId(context.run.id, trace.number);
    if (parsed.data && faults.length === 0) {
      fileReport(context, trace.number, { ...parsed.data, child_trace_id: id });
      return;
    }

    const listed = describeIssues(faults);
    let next =
      "No corrections were left, so it is filed as a protocol error. Read the trace for what happens next.";
    if (trace.corrections < CORRECTIONS) {
      context.emit({ type: "report_corrected", trace: trace.number, faults: faults.length });
      next = `Fix every fault and report again; ${plural(CORRECTIONS - trace.corrections, "try", "tries")} left.`;
    } else {
      fileReport(
        context,
        trace.number,
        frameworkReport("protocol_error", id, `The report broke its schema: ${listed}`),
      );
    }
    context.error = new RequestError("bad_input", `The report is not valid. ${next} ${listed}`, faults);
  },
});

function requireNothingPending(context: DecisionContext, trace: Trace): void {
  const ready = new Set(
    trace.replans.filter(({ ready }) => ready).map((replan) => replan.received_at_sequence),
  );
  const counts = [
    plural(openCount(trace.children), "open child", "open children"),
    plural((trace.children.owed ?? 0) + ready.size, "next action"),
    plural(trace.replans.filter(({ ready }) => !ready).length, "pending replan"),
  ].filter((text) => !text.startsWith("0 "));
  if (counts.length === 0) return;

  const children = [...context.state.traces.values()].filter(
    (other) => parentOf(other) === trace.number && isLive(other),
  );
  const listed = children
    .sort((left, right) => left.number - right.number)
    .slice(0, MOST_LISTED)
    .map(
      ({ number, status, owed }) =>
        `${traceId(context.run.id, number)} (${owed ? `${owed.kind} action` : status})`,
    );
  refuse(
    `This trace has ${counts.join(", ")}. Review or stop its children, and take or drop its actions, then report.` +
      (listed.length > 0 ? ` Still pending: ${listed.join(", ")}.` : ""),
  );
}

export function recordReport(
  context: DecisionContext,
  trace: number,
  report: TaskReport,
  observed?: Report["observed"],
): void {
  const { outcome, next_step_suggestion } = report;
  const suggests_task = next_step_suggestion.suggested_next_task !== null;
  context.emit({
    type: "report_filed",
    trace,
    report: { body: context.given.keep(report), outcome, suggests_task, ...(observed && { observed }) },
  });
}

export function fileReport(context: DecisionContext, trace: number, report: TaskReport): void {
  if (trace === ROOT && isObserved(context.run)) {
    context.emit({ type: "claim_filed", body: context.given.keep(report) });
    return;
  }
  recordReport(context, trace, report);
  if (report.outcome === "satisfied" || (report.outcome === "partial" && trace !== ROOT))
    requestValidation(context, trace);
  else settleUnfinished(context, trace, report);
}

export function settleUnfinished(context: DecisionContext, trace: number, report: TaskReport): void {
  const issues = [...new Set([...report.validation.open_issues, ...report.remaining_issues])];
  const reason = `The report's own outcome is ${report.outcome}, so no validator was asked.`;
  settleValidation(context, trace, { ...plainResult("failed", reason, SYSTEM), issues });
}
