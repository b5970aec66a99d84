import { SYSTEM } from "@/server/protocol/actor";
import { describeIssues, issuesOf } from "@/server/protocol/fields";
import { ROOT, traceId } from "@/server/protocol/ids";
import { type Issue, Refusal } from "@/server/protocol/refusal";
import { plural } from "@/server/protocol/text";
import { refuse, type Turn } from "@/server/protocol/turn";
import { frameworkReport } from "./framework-report";
import { requireAttempt, runningTrace } from "./guards";
import { type TaskReport, TaskReportSubmission } from "./objects";
import { isLive, openCount, parentOf, type Trace } from "./state";
import { plainResult, requestValidation, settleValidation } from "./validate";

export const CORRECTIONS = 2;
/** How many pending children a refused report names. */
export const MOST_LISTED = 20;

export function submitReport(turn: Turn, command: { trace: number; attempt: number; report: unknown }): void {
  const trace = runningTrace(turn, command.trace, "report");
  requireAttempt(trace, command.attempt);
  requireNothingPending(turn, trace);

  const parsed = TaskReportSubmission.safeParse(command.report);
  const faults: Issue[] = parsed.error ? issuesOf(parsed.error, ["report"]) : [];
  if ((command.report as { outcome?: unknown } | null)?.outcome === "protocol_error") {
    faults.push({
      path: ["report", "outcome"],
      message: "`protocol_error` is the server's to report; use `failed`",
    });
  }
  const id = traceId(turn.run.id, trace.number);
  if (parsed.data && faults.length === 0) {
    fileReport(turn, trace.number, { ...parsed.data, child_trace_id: id });
    return;
  }

  const listed = describeIssues(faults);
  let next =
    "No corrections were left, so it is filed as a protocol error. Read the trace for what happens next.";
  if (trace.corrections < CORRECTIONS) {
    turn.emit({ type: "report_corrected", trace: trace.number, faults: faults.length });
    next = `Fix every fault and report again; ${plural(CORRECTIONS - trace.corrections, "try", "tries")} left.`;
  } else {
    fileReport(
      turn,
      trace.number,
      frameworkReport("protocol_error", id, `The report broke its schema: ${listed}`),
    );
  }
  turn.refusal = new Refusal("bad_input", `The report is not valid. ${next} ${listed}`, faults);
}

function requireNothingPending(turn: Turn, trace: Trace): void {
  const ready = new Set(
    trace.replans.filter(({ ready }) => ready).map((replan) => replan.received_at_sequence),
  );
  const counts = [
    plural(openCount(trace.children), "open child", "open children"),
    plural((trace.children.owed ?? 0) + ready.size, "next action"),
    plural(trace.replans.filter(({ ready }) => !ready).length, "pending replan"),
  ].filter((text) => !text.startsWith("0 "));
  if (counts.length === 0) return;

  const children = [...turn.state.traces.values()].filter(
    (other) => parentOf(other) === trace.number && isLive(other),
  );
  const listed = children
    .sort((left, right) => left.number - right.number)
    .slice(0, MOST_LISTED)
    .map(
      ({ number, status, owed }) =>
        `${traceId(turn.run.id, number)} (${owed ? `${owed.kind} action` : status})`,
    );
  refuse(
    `This trace has ${counts.join(", ")}. Review or stop its children, and take or drop its actions, then report.` +
      (listed.length > 0 ? ` Still pending: ${listed.join(", ")}.` : ""),
  );
}

export function recordReport(turn: Turn, trace: number, report: TaskReport): void {
  const { outcome, next_step_suggestion } = report;
  const suggests_task = next_step_suggestion.suggested_next_task !== null;
  turn.emit({
    type: "report_filed",
    trace,
    report: { body: turn.given.keep(report), outcome, suggests_task },
  });
}

export function fileReport(turn: Turn, trace: number, report: TaskReport): void {
  recordReport(turn, trace, report);
  if (report.outcome === "satisfied" || (report.outcome === "partial" && trace !== ROOT)) {
    requestValidation(turn, trace);
    return;
  }
  const issues = [...new Set([...report.validation.open_issues, ...report.remaining_issues])];
  const reason = `The report's own outcome is ${report.outcome}, so no validator was asked.`;
  settleValidation(turn, trace, { ...plainResult("failed", reason, SYSTEM), issues });
}
