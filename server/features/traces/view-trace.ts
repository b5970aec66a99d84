import { type Ctx, isAgent } from "@/server/engine/calls/caller";
import type { StoredRun } from "@/server/engine/store/runs";
import { waitUntil } from "@/server/engine/wait";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { ROOT, traceId } from "@/server/protocol/ids";
import type { BodyRef } from "@/server/protocol/run/records";
import type { State } from "@/server/protocol/state";
import { briefText } from "@/server/protocol/trace/brief-text";
import { isAgentsTurn } from "@/server/protocol/trace/next";
import type { Ruling, TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import type { ContextItem, ValidationResult } from "@/server/protocol/trace/records";
import { CORRECTIONS } from "@/server/protocol/trace/report";
import { type Trace, traceAt } from "@/server/protocol/trace/state";
import { loadTrace } from "./open-trace";
import {
  decisionsFor,
  nextActions,
  pendingBodies,
  pendingReviews,
  standingValidation,
  type ViewContext,
  viewContext,
} from "./pending";
import { contextItems, pendingChildren } from "./queries";
import { traceRow } from "./trace-row";
import type { TraceView } from "./wire";

const MOST_PENDING = 20;

/** The bodies that say why the last report came back, while the trace has yet to answer that. */
function feedbackBodies({ status, report, report_history, reviews }: Trace) {
  if (status !== "running" && status !== "revision_requested") return {};
  return { validation: standingValidation(report ?? report_history.at(-1)), review: reviews.at(-1)?.body };
}

/** A token that reads a trace below its own is an ancestor's, and must not wait for its own review. */
function actsAsParent(caller: Ctx["caller"], number: number): boolean {
  return caller.kind !== "token" || caller.trace !== number;
}

function firstPending({ app }: Ctx, runId: string, { number, children }: Trace) {
  const states = (["awaiting_review", "owed"] as const).filter((state) => children[state]);
  return states.length === 0 ? [] : pendingChildren(app.db, runId, number, states, MOST_PENDING);
}

/** Any number of traces of one run, with their bodies fetched together. */
export async function traceViews(ctx: Ctx, state: State, traces: Trace[]): Promise<TraceView[]> {
  const { app } = ctx;
  const { id: runId, anchor } = state.run;
  const pending = await Promise.all(traces.map((trace) => firstPending(ctx, runId, trace)));
  const read = await app.bodies.open(runId, [
    anchor,
    ...pending.flat().flatMap(pendingBodies),
    ...traces.flatMap((trace) => [
      trace.brief,
      trace.report?.body,
      standingValidation(trace.report),
      ...Object.values(feedbackBodies(trace)),
    ]),
  ]);
  const given = await contextItems(app.db, runId, [
    ...new Set(traces.flatMap(({ given_refs }) => given_refs)),
  ]);
  const context = await viewContext(ctx, state.run, read);
  const shared = {
    ...context,
    state,
    url: app.url,
    anchor: anchor === null ? null : read<RootTaskAnchor>(anchor),
    given: new Map(given.map((item) => [item.ref_id, item])),
  };
  return traces.map((trace, index) => traceView(shared, trace, pending[index] ?? []));
}

type Shared = ViewContext & {
  state: State;
  url: string;
  anchor: RootTaskAnchor | null;
  given: Map<string, ContextItem>;
};

function traceView(shared: Shared, trace: Trace, pending: Trace[]): TraceView {
  const { state, runId, caller } = shared;
  const read = <T>(ref: BodyRef | null | undefined) => (ref ? shared.read<T>(ref) : null);
  const brief = read<TaskBrief>(trace.brief);
  const refs = trace.given_refs
    .flatMap((id) => shared.given.get(id) ?? [])
    .map(({ ref_id, version, source, kind, summary }) => ({ ref_id, version, source, kind, summary }));
  const sentBack = feedbackBodies(trace);
  const failure = read<ValidationResult>(sentBack.validation);
  const row = traceRow(state, trace);
  const visible =
    caller.kind === "token" ? trace.path.filter((number) => number >= caller.trace) : trace.path;
  return {
    ...row,
    url: `${shared.url}/runs/${runId}?trace=${row.id}`,
    author: trace.author,
    anchor: shared.anchor,
    task_brief: brief,
    task_brief_version: trace.brief_version,
    brief_text: brief && briefText(brief, refs),
    task_report: read<TaskReport>(trace.report?.body),
    task_report_validation: read<ValidationResult>(standingValidation(trace.report)),
    feedback: failure && {
      reason: (read<Ruling>(sentBack.review) ?? failure).reason,
      issues: failure.issues,
    },
    waiting: !isAgentsTurn(state, trace, actsAsParent(caller, trace.number)),
    decisions: trace.number === ROOT ? state.plan.decisions : [],
    corrections_left: CORRECTIONS - trace.corrections,
    pending_reviews: pendingReviews(shared, pending),
    next_actions: nextActions(shared, trace, pending),
    allowed_decisions: decisionsFor(shared, trace),
    ancestors: visible.map((number) => {
      const { ordinal, title } = traceAt(state, number);
      return { id: traceId(runId, number), ordinal, title };
    }),
    timeline: trace.timeline.map(([sequence, status]) => ({ sequence, status })),
  };
}

/** How every call on one trace answers: once it is the turn of its agent, or `seconds` have passed. */
export async function answerWithTrace(ctx: Ctx, first: StoredRun, number: number, seconds?: number) {
  const stored = await waitUntil(ctx, first, {
    seconds,
    ready: ({ state }) => isAgentsTurn(state, traceAt(state, number), actsAsParent(ctx.caller, number)),
    concerns: ({ traces }) => traces === null || traces.includes(number),
    reload: () => loadTrace(ctx.app, { runId: first.state.run.id, number }),
  });
  if (isAgent(ctx.caller) && number === ROOT) ctx.app.seen.mark(stored);
  const [view] = await traceViews(ctx, stored.state, [traceAt(stored.state, number)]);
  return view as TraceView;
}
