import { SYSTEM } from "@/server/protocol/actor";
import { silenceDue } from "@/server/protocol/run/silence";
import { traceAt } from "@/server/protocol/trace/state";
import type { App, Ctx } from "@/server/services/context";
import { execute, onRun } from "@/server/services/execute";
import { executeOnTrace } from "@/server/services/traces/on-trace";
import { placeOf } from "@/server/services/traces/open-trace";
import { answerWithTrace } from "@/server/services/traces/view-trace";
import { noteHeartbeat, postponeCheck, runsDueForCheck } from "@/server/store/silence";

const MOST_AT_ONCE = 200;

export async function heartbeat(ctx: Ctx, { id, wait }: { id: string; wait?: number }) {
  const stored = await executeOnTrace(ctx, id, {
    command: ({ number }) => ({ type: "heartbeat", trace: number }),
  });
  const { number } = placeOf(id);
  if (traceAt(stored.state, number).status === "running")
    await noteHeartbeat(ctx.app.db, stored.state.run.id, new Date());
  return answerWithTrace(ctx, stored, number, wait);
}

export async function checkSilentRuns(app: App): Promise<void> {
  for (const id of await runsDueForCheck(app.db, new Date(), MOST_AT_ONCE)) {
    const { state, heard_at } = await execute(app, {
      ...onRun(app, id, SYSTEM),
      // A heartbeat is no commit, so a remembered run may lack the newest one.
      guess: undefined,
      command: ({ heard_at }) => ({ type: "check_silence", heard_at: heard_at?.toISOString() ?? null }),
    });
    await postponeCheck(app.db, state.run, silenceDue(state.run, heard_at?.toISOString() ?? null));
  }
}
