import { parseTraceId, ROOT } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import type { State } from "@/server/protocol/state";
import { type ContextItem, parentOf, type Trace, traceAt } from "@/server/protocol/trace/state";
import { type App, admitToProject, type Ctx, notFound } from "@/server/services/context";
import { requireRun } from "@/server/services/execute";
import type { Stored } from "@/server/store/runs";

export type Place = { runId: string; number: number };

/** Which tokens reach a trace: its own, also its parent's, or also any ancestor's. */
export type Reach = "act" | "stop" | "read";

export function placeOf(id: string): Place {
  const place = parseTraceId(id);
  if (!place) throw notFound("trace");
  return place;
}

/** The run with the trace, its ancestors, and `others` with theirs. */
export function loadTrace(
  app: App,
  { runId, number }: Place,
  others: number[] = [],
  ctx?: Ctx,
): Promise<Stored> {
  return requireRun(app, runId, ctx, [number, ...others]);
}

export function admitToTrace(ctx: Ctx, state: State, number: number, reach: Reach): Trace {
  admitToProject(ctx, state.run.project_id, "trace");
  if (number !== ROOT && !state.traces.has(number)) throw notFound("trace");
  const trace = traceAt(state, number);
  const { caller } = ctx;
  if (caller.kind === "link" && caller.run_id !== state.run.id) throw notFound("trace");
  if (caller.kind !== "token") return trace;

  const within = { act: [number], stop: [number, parentOf(trace)], read: [number, ...trace.path] }[reach];
  if (caller.run_id === state.run.id && within.includes(caller.trace)) return trace;
  throw new Refusal(
    "forbidden",
    "A token acts only as its own trace, and reads only that trace and its descendants. Use this trace's token.",
  );
}

export async function openTrace(ctx: Ctx, id: string, reach: Reach = "read") {
  const place = placeOf(id);
  const stored = await loadTrace(ctx.app, place, [], ctx);
  return { stored, state: stored.state, trace: admitToTrace(ctx, stored.state, place.number, reach) };
}

/** Adds what a command also needs to see. What was read together with the run's head stands. */
export function include({ state }: Stored, traces: Trace[], items: ContextItem[] = []): void {
  for (const trace of traces) if (!state.traces.has(trace.number)) state.traces.set(trace.number, trace);
  for (const item of items) state.contexts.set(item.ref_id, item);
}
