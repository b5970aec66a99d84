import { z } from "zod";
import { RunSummary, RunView } from "@/server/features/runs/wire";
import { NextAction, PendingReview, TraceRow, TraceView } from "@/server/features/traces/wire";
import { Decision, Finding } from "@/server/protocol/run/records";
import { TaskReport } from "@/server/protocol/trace/objects";
import { ValidationResult } from "@/server/protocol/trace/records";

// The procedures' answers, cut down to what a model needs for its next move.

const MOST_REVIEWS = 5;
const MOST_DECISIONS = 3;
const MOST_PROOF_CHARACTERS = 4000;

const RunLine = RunSummary.pick({
  id: true,
  url: true,
  title: true,
  scope: true,
  phase: true,
  status: true,
  waiting_on: true,
  parked_reason: true,
  root_trace_id: true,
  revision: true,
  approved_revision: true,
});

export const ListedRun = RunLine.extend(
  RunSummary.pick({ progress: true, progress_note: true, repository_name: true, branch: true }).shape,
);

export const RunAnswer = z.object({
  next: RunView.shape.next,
  waiting: TraceView.shape.waiting,
  ...RunLine.shape,
  ...RunView.pick({ approved_plan: true, rounds_spent: true, max_review_rounds: true, end_reason: true })
    .shape,
  reviewer_summary: z.string().optional(),
  open_findings: z.array(
    Finding.pick({ id: true, severity: true, title: true, detail: true, quote: true }).extend({
      latest_note: z.string().optional(),
    }),
  ),
  decisions: z.array(Decision.pick({ decision: true, revision: true, reason: true, comments: true })),
});

export function runAnswer(run: RunView) {
  const waiting = run.waiting_on === "model" || run.waiting_on === "person";
  return {
    ...run,
    waiting,
    next: waiting ? `This is not approved yet, call \`wait\` with this \`run_id\`. ${run.next}` : run.next,
    reviewer_summary: run.rounds.findLast(({ revision }) => revision === run.revision)?.summary,
    open_findings: run.findings
      .filter(({ status }) => status === "open")
      .map((finding) => ({ ...finding, latest_note: finding.history.at(-1)?.note })),
    decisions: run.decisions.slice(-MOST_DECISIONS),
  };
}

export const Judgement = ValidationResult.pick({
  outcome: true,
  reason: true,
  issues: true,
  retry_from: true,
});

export const TraceLine = TraceRow.pick({
  next: true,
  id: true,
  parent_trace_id: true,
  title: true,
  external_id: true,
  status: true,
  attempt: true,
});

const ShortReport = z.object(TaskReport.shape).omit({ child_trace_id: true }).partial();

export const TraceAnswer = z.object({
  ...TraceLine.shape,
  ...TraceView.pick({
    waiting: true,
    run_id: true,
    children: true,
    feedback: true,
    corrections_left: true,
  }).shape,
  brief_text: z.string().nullish(),
  task_report_validation: Judgement.nullable(),
  pending_reviews: z.array(
    PendingReview.pick({
      child_trace_id: true,
      attempt: true,
      goal_id: true,
      allowed_decisions: true,
    }).extend({
      task_report: ShortReport,
      left_out: z.string().optional(),
      validation_result: Judgement,
    }),
  ),
  next_actions: z.array(
    NextAction.pick({ id: true, kind: true, child_trace_id: true }).extend({
      objective: z.string().optional(),
    }),
  ),
});

function shortReview(review: PendingReview) {
  const { outputs, evidence, ...task_report } = review.task_report;
  if (JSON.stringify([outputs, evidence]).length <= MOST_PROOF_CHARACTERS) return review;
  const left_out = "The outputs and evidence are long. Read them with `get_trace` on the child.";
  return { ...review, task_report, left_out };
}

export function traceAnswer(trace: TraceView) {
  const state = trace.status === "running" ? "It is not your turn yet" : "The report is not approved yet";
  return {
    ...trace,
    next: trace.waiting ? `${state}, call \`wait\` with this \`trace_id\`. ${trace.next}` : trace.next,
    // The agent has its brief already, unless a review has changed it.
    brief_text: trace.feedback && trace.task_brief_version > 1 ? trace.brief_text : undefined,
    pending_reviews: trace.pending_reviews.slice(0, MOST_REVIEWS).map(shortReview),
    next_actions: trace.next_actions.map((action) => ({
      ...action,
      objective: action.task_brief?.objective,
    })),
  };
}

export const ChildrenAnswer = z.object({
  next: z.string(),
  children: z.array(
    TraceLine.pick({ id: true, title: true, status: true, attempt: true }).extend({ token: z.string() }),
  ),
});
