import type { App } from "@/server/engine/app";
import { actorOf, type Ctx } from "@/server/engine/calls/caller";
import { type Executed, execute } from "@/server/engine/execute";
import type { StoredRun } from "@/server/engine/store/runs";
import type { Command } from "@/server/protocol/command";
import type { TaskBrief } from "@/server/protocol/trace/objects";
import { type Trace, traceAt } from "@/server/protocol/trace/state";
import { addressOf, authorizeTrace, include, loadTrace, type Reach } from "./open-trace";
import { contextItems, descendants, openInBatches } from "./queries";
import { answerWithTrace } from "./view-trace";

export type TraceRequest = {
  reach?: Reach;
  /** Other traces to load in the same read. */
  others?: number[];
  /** May `include` whatever else the rule must see. */
  command(trace: Trace, stored: StoredRun): Command | Promise<Command>;
};

export function executeOnTrace(ctx: Ctx, id: string, request: TraceRequest): Promise<Executed> {
  const address = addressOf(id);
  return execute(ctx.app, {
    lock: address.runId,
    actor: actorOf(ctx.caller),
    idempotency: ctx.idempotency,
    load: () => loadTrace(ctx.app, address, request.others, ctx),
    authorize: (state) => {
      authorizeTrace(ctx, state, address.number, request.reach ?? "act");
      return state.run.project_id;
    },
    command: (stored) => request.command(traceAt(stored.state, address.number), stored),
  });
}

export async function commandTrace(
  ctx: Ctx,
  { id, wait }: { id: string; wait?: number },
  request: TraceRequest,
) {
  return answerWithTrace(ctx, await executeOnTrace(ctx, id, request), addressOf(id).number, wait);
}

export async function includeRefsOf(app: App, stored: StoredRun, briefs: (TaskBrief | null | undefined)[]) {
  const ids = new Set(briefs.flatMap((brief) => brief?.context_refs.map(({ ref_id }) => ref_id) ?? []));
  include(stored, [], await contextItems(app.db, stored.state.run.id, [...ids]));
}

/** What tells whether the parent's replans, and one for `batch` if it is named, must still wait. */
export async function includeBatchesOf(app: App, stored: StoredRun, parent: Trace, batch?: number | false) {
  const batches = new Set(parent.replans.flatMap((replan) => replan.received_at_sequence ?? []));
  if (batch) batches.add(batch);
  if (batches.size > 0) include(stored, await openInBatches(app.db, stored.state.run.id, [...batches]));
}

export async function includeLiveBelow(app: App, stored: StoredRun, trace: Trace): Promise<void> {
  include(stored, await descendants(app.db, stored.state.run.id, trace, "live"));
}
