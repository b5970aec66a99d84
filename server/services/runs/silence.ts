import { SYSTEM } from "@/server/protocol/actor";
import { silenceDue } from "@/server/protocol/run/silence";
import { traceAt } from "@/server/protocol/trace/state";
import type { App, Ctx } from "@/server/services/context";
import { execute, onRun } from "@/server/services/execute";
import { sweep } from "@/server/services/sweep";
import { executeOnTrace } from "@/server/services/traces/on-trace";
import { placeOf } from "@/server/services/traces/open-trace";
import { answerWithTrace } from "@/server/services/traces/view-trace";
import { noteHeartbeat, postponeCheck, runsDueForCheck } from "@/server/store/silence";

export async function heartbeat(ctx: Ctx, { id, wait }: { id: string; wait?: number }) {
  const stored = await executeOnTrace(ctx, id, {
    command: ({ number }) => ({ type: "heartbeat", trace: number }),
  });
  const { number } = placeOf(id);
  if (traceAt(stored.state, number).status === "running")
    await noteHeartbeat(ctx.app.db, stored.state.run.id, new Date());
  return answerWithTrace(ctx, stored, number, wait);
}

export function checkSilentRuns(app: App): Promise<void> {
  return sweep({
    findDue: (limit) => runsDueForCheck(app.db, new Date(), limit),
    keyOf: (id) => id,
    handle: (id) => checkRun(app, id),
  });
}

async function checkRun(app: App, id: string): Promise<void> {
  const { state, heard_at } = await execute(app, {
    ...onRun(app, id, SYSTEM),
    // A heartbeat is no commit, so a remembered run may lack the newest one.
    guess: undefined,
    command: ({ heard_at }) => ({ type: "check_silence", heard_at: heard_at?.toISOString() ?? null }),
  });
  await postponeCheck(app.db, state.run, silenceDue(state.run, heard_at?.toISOString() ?? null));
}
