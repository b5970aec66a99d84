import { type Ctx, notFound } from "@/server/engine/calls/caller";
import type { ReadBody } from "@/server/engine/store/bodies";
import { readTranscript } from "@/server/engine/transcripts";
import { ROOT, traceId } from "@/server/protocol/ids";
import { bodiesOfProgress } from "@/server/protocol/trace/events";
import type { Ruling, TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import type { Report, ValidationResult } from "@/server/protocol/trace/records";
import { hasPassed, parentOf, reportsOf, type Trace } from "@/server/protocol/trace/state";
import { openTrace } from "./open-trace";
import {
  nextActions,
  pendingBodies,
  pendingReviews,
  replanView,
  type ViewContext,
  viewContext,
} from "./pending";
import { allChildren } from "./queries";
import type { PastReport, PastReview, ProtocolState, TraceHistory } from "./wire";

const ownBodies = (trace: Trace) => bodiesOfProgress(trace).map(([, ref]) => ref);

function pastReport(read: ReadBody, { attempt, sequence, body, validations }: Report): PastReport {
  const results = validations.map((validation) => read<ValidationResult>(validation.body));
  const validation = results.pop() ?? null;
  return {
    attempt,
    submitted_at_sequence: sequence,
    report: read<TaskReport>(body),
    validation,
    overruled: results,
  };
}

function pastReviews(read: ReadBody, runId: string, child: Trace): PastReview[] {
  return child.reviews.map(({ body, attempt, sequence, by, batch }) => ({
    ...read<Ruling>(body),
    parent_trace_id: traceId(runId, parentOf(child) ?? ROOT),
    child_trace_id: traceId(runId, child.number),
    attempt,
    reviewed_at_sequence: sequence,
    reviewed_by: by,
    pending_review: { goal_id: child.goal_id, received_at_sequence: batch },
  }));
}

function historyOf(read: ReadBody, runId: string, trace: Trace): TraceHistory {
  const { brief: body, brief_version: version, brief_since: effective_at_sequence } = trace;
  const briefs = body ? [...trace.brief_history, { version, body, effective_at_sequence }] : [];
  return {
    briefs: briefs.map(({ body, ...brief }) => ({ ...brief, task_brief: read<TaskBrief>(body) })),
    reports: reportsOf(trace).map((report) => pastReport(read, report)),
    reviews: pastReviews(read, runId, trace),
  };
}

export async function getHistory(ctx: Ctx, { id }: { id: string }): Promise<TraceHistory> {
  const { state, trace } = await openTrace(ctx, id);
  return historyOf(await ctx.app.bodies.open(state.run.id, ownBodies(trace)), state.run.id, trace);
}

export function protocolState(context: ViewContext, trace: Trace, children: Trace[]): ProtocolState {
  const { read, runId } = context;
  const { briefs, reports } = historyOf(read, runId, trace);
  const rootValidations = trace.number === ROOT ? reports.flatMap(({ validation }) => validation ?? []) : [];
  const current = trace.report ? reports.pop() : undefined;
  return {
    task_brief: briefs.pop()?.task_brief ?? null,
    task_brief_version: trace.brief_version,
    task_brief_effective_at_sequence: trace.brief_since,
    task_brief_history: briefs,
    task_report: current?.report ?? null,
    task_report_submitted_at_sequence: current?.submitted_at_sequence ?? null,
    task_report_validation: current?.validation ?? null,
    report_history: reports,
    pending_reviews: Object.fromEntries(
      pendingReviews(context, children).map((review) => [review.child_trace_id, review]),
    ),
    reviews: children
      .flatMap((child) => (child.status === "abandoned" ? [] : pastReviews(read, runId, child)))
      .sort((left, right) => left.reviewed_at_sequence - right.reviewed_at_sequence),
    next_actions: nextActions(context, trace, children),
    pending_replans: trace.replans.filter(({ ready }) => !ready).map((replan) => replanView(runId, replan)),
    root_validation_attempts: trace.root_validations_spent,
    root_validation_history: rootValidations,
    root_validation_passed: trace.number === ROOT && hasPassed(trace),
    protocol_correction_attempts: trace.corrections,
  };
}

export async function getProtocolState(ctx: Ctx, { id }: { id: string }): Promise<ProtocolState> {
  const { app } = ctx;
  const { state, trace } = await openTrace(ctx, id);
  const runId = state.run.id;
  const children = await allChildren(app.db, runId, trace);
  const ofChildren = children.flatMap((child) => [
    ...pendingBodies(child),
    ...child.reviews.map(({ body }) => body),
  ]);
  const read = await app.bodies.open(runId, [...ownBodies(trace), ...ofChildren]);
  return protocolState(await viewContext(ctx, state.run, read), trace, children);
}

export async function getValidationTranscript(
  ctx: Ctx,
  { id, transcript }: { id: string; transcript: string },
) {
  const { state, trace } = await openTrace(ctx, id);
  const refs = reportsOf(trace).flatMap(({ validations }) => validations.map(({ body }) => body));
  const read = await ctx.app.bodies.open(state.run.id, refs);
  if (!refs.some((ref) => read<ValidationResult>(ref).exchange?.transcript === transcript))
    throw notFound("transcript");
  return readTranscript(ctx.app, state.run.id, transcript);
}
