import type { Command } from "@/server/protocol/decide";
import type { TaskBrief } from "@/server/protocol/trace/objects";
import { type Trace, traceAt } from "@/server/protocol/trace/state";
import { type App, actorOf, type Ctx } from "@/server/services/context";
import { type Done, execute } from "@/server/services/execute";
import type { Stored } from "@/server/store/runs";
import { contextItems, openInBatches } from "@/server/store/traces";
import { admitToTrace, include, loadTrace, placeOf, type Reach } from "./open-trace";
import { answerWithTrace } from "./view-trace";

export type TraceWork = {
  reach?: Reach;
  /** Other traces to load in the same read. */
  others?: number[];
  /** May `include` whatever else the rule must see. */
  command(trace: Trace, stored: Stored): Command | Promise<Command>;
};

export function executeOnTrace(ctx: Ctx, id: string, work: TraceWork): Promise<Done> {
  const place = placeOf(id);
  return execute(ctx.app, {
    name: place.runId,
    actor: actorOf(ctx.caller),
    attempt: ctx.attempt,
    load: () => loadTrace(ctx.app, place, work.others, ctx),
    admit: (state) => {
      admitToTrace(ctx, state, place.number, work.reach ?? "act");
      return state.run.project_id;
    },
    command: (stored) => work.command(traceAt(stored.state, place.number), stored),
  });
}

export async function moveTrace(ctx: Ctx, { id, wait }: { id: string; wait?: number }, work: TraceWork) {
  return answerWithTrace(ctx, await executeOnTrace(ctx, id, work), placeOf(id).number, wait);
}

export async function includeRefsOf(app: App, stored: Stored, briefs: (TaskBrief | null | undefined)[]) {
  const ids = new Set(briefs.flatMap((brief) => brief?.context_refs.map(({ ref_id }) => ref_id) ?? []));
  include(stored, [], await contextItems(app.db, stored.state.run.id, [...ids]));
}

/** What tells whether the parent's replans, and one for `batch` if it is named, must still wait. */
export async function includeBatchesOf(app: App, stored: Stored, parent: Trace, batch?: number | false) {
  const batches = new Set(
    [...parent.replans.flatMap((replan) => replan.received_at_sequence ?? []), batch || []].flat(),
  );
  if (batches.size > 0) include(stored, await openInBatches(app.db, stored.state.run.id, [...batches]));
}
