import type { App } from "@/server/engine/app";
import { authorizeProject, type Ctx, notFound } from "@/server/engine/calls/caller";
import { requireRun } from "@/server/engine/open-run";
import type { StoredRun } from "@/server/engine/store/runs";
import { parseTraceId, ROOT } from "@/server/protocol/ids";
import { forbid } from "@/server/protocol/request-error";
import type { State } from "@/server/protocol/state";
import type { ContextItem } from "@/server/protocol/trace/records";
import { parentOf, type Trace, traceAt } from "@/server/protocol/trace/state";

export type TraceAddress = { runId: string; number: number };

/** Which tokens reach a trace: its own, also its parent's, or also any ancestor's. */
export type Reach = "act" | "stop" | "read";

export function addressOf(id: string): TraceAddress {
  const address = parseTraceId(id);
  if (!address) throw notFound("trace");
  return address;
}

/** The run with the trace, its ancestors, and `others` with theirs. */
export function loadTrace(app: App, { runId, number }: TraceAddress, others: number[] = [], ctx?: Ctx) {
  return requireRun(app, runId, ctx, [number, ...others]);
}

export function authorizeTrace(ctx: Ctx, state: State, number: number, reach: Reach): Trace {
  authorizeProject(ctx, state.run.project_id, "trace");
  if (number !== ROOT && !state.traces.has(number)) throw notFound("trace");
  const trace = traceAt(state, number);
  const { caller } = ctx;
  if (caller.kind === "link" && caller.run_id !== state.run.id) throw notFound("trace");
  if (caller.kind !== "token") return trace;

  const within = { act: [number], stop: [number, parentOf(trace)], read: [number, ...trace.path] }[reach];
  if (caller.run_id === state.run.id && within.includes(caller.trace)) return trace;
  forbid(
    "A token acts only as its own trace, and reads only that trace and its descendants. Use this trace's token.",
  );
}

export async function openTrace(ctx: Ctx, id: string, reach: Reach = "read") {
  const address = addressOf(id);
  const stored = await loadTrace(ctx.app, address, [], ctx);
  return { stored, state: stored.state, trace: authorizeTrace(ctx, stored.state, address.number, reach) };
}

/** Adds what a command also needs to see. What was read together with the run's head stands. */
export function include({ state }: StoredRun, traces: Trace[], items: ContextItem[] = []): void {
  for (const trace of traces) if (!state.traces.has(trace.number)) state.traces.set(trace.number, trace);
  for (const item of items) state.contexts.set(item.ref_id, item);
}
