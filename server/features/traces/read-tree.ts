import type { Ctx } from "@/server/engine/calls/caller";
import { numberCursor, toPage } from "@/server/engine/calls/page";
import { ROOT, traceId } from "@/server/protocol/ids";
import { isOpen, type Trace } from "@/server/protocol/trace/state";
import { openTrace } from "./open-trace";
import * as store from "./queries";
import { traceRow } from "./trace-row";
import { answerWithTrace } from "./view-trace";
import type { ListChildrenInput, ListTracesInput, TraceRow } from "./wire";

const MOST_BLOCKERS = 20;

export async function getTrace(ctx: Ctx, { id, wait }: { id: string; wait?: number }) {
  const { stored, trace } = await openTrace(ctx, id);
  return answerWithTrace(ctx, stored, trace.number, wait);
}

/** A token lists its own subtree. */
export async function listTraces(ctx: Ctx, input: ListTracesInput) {
  const { caller, app } = ctx;
  const top = caller.kind === "token" && caller.run_id === input.id ? caller.trace : ROOT;
  const { state, trace } = await openTrace(ctx, traceId(input.id, top));
  const traces = state.traces.has(ROOT)
    ? await store.listTraces(app.db, input, numberCursor(input.cursor, -1), top === ROOT ? null : top)
    : [trace].filter(
        (root) =>
          (input.open ?? isOpen(root)) === isOpen(root) && (input.status ?? root.status) === root.status,
      );
  return toPage(
    traces,
    input.limit,
    (each: Trace) => traceRow(state, each),
    ({ number }) => number,
  );
}

/** What the run is waiting for: people first, then parents, models and agents. */
export async function listBlockers(ctx: Ctx, { id }: { id: string }) {
  const { state } = await openTrace(ctx, traceId(id, ROOT));
  const traces = await store.tracesWaitingOn(
    ctx.app.db,
    id,
    ["person", "parent", "model", "agent"],
    MOST_BLOCKERS,
  );
  return { items: traces.map((each: Trace) => traceRow(state, each)) };
}

/** A window on one trace's children, now or at an earlier sequence, at a cost that follows the window's size. */
export async function listChildren(ctx: Ctx, { id, offset, limit, at }: ListChildrenInput) {
  const { db } = ctx.app;
  const { state, trace } = await openTrace(ctx, id);
  const rowOf = (each: Trace) => traceRow(state, each);
  const children = await store.childrenFrom(db, state.run.id, trace.number, offset, limit);
  if (at === undefined || at >= state.run.sequence)
    return { parent: rowOf(trace), items: children.map(rowOf) };

  const existing = children.filter(({ timeline }) => (timeline[0]?.[0] ?? 0) <= at);
  const counts = await store.childCountsAt(db, state.run.id, [trace, ...existing], at);
  const pastRowOf = (each: Trace) => rowAt(rowOf(each), each, at, counts.get(each.number) ?? 0);
  return { parent: pastRowOf(trace), items: existing.map(pastRowOf) };
}

/** Of the past, a row knows its status and how many children it had. */
function rowAt(row: TraceRow, { timeline }: Trace, sequence: number, children: number): TraceRow {
  const status = timeline.findLast(([since]) => since <= sequence)?.[1] ?? "running";
  const unknown = { validation: null, waits_on: null, attention: null, descendants: {}, next: "" };
  return { ...row, ...unknown, status, children: children > 0 ? { total: children } : {} };
}
