import type { Database } from "@/server/db/database";
import { prepared } from "@/server/db/sql";
import type { Ctx } from "@/server/engine/calls/caller";
import { heartbeat } from "@/server/protocol/run/silence";
import { traceAt } from "@/server/protocol/trace/state";
import { executeOnTrace } from "./command-trace";
import { addressOf } from "./open-trace";
import { answerWithTrace } from "./view-trace";

export async function sendHeartbeat(ctx: Ctx, { id, wait }: { id: string; wait?: number }) {
  const stored = await executeOnTrace(ctx, id, {
    command: ({ number }) => heartbeat.with({}, { trace: number }),
  });
  const { number } = addressOf(id);
  if (traceAt(stored.state, number).status === "running")
    await noteHeartbeat(ctx.app.db, stored.state.run.id, new Date());
  return answerWithTrace(ctx, stored, number, wait);
}

async function noteHeartbeat(db: Database, runId: string, at: Date): Promise<void> {
  await db.query(prepared("UPDATE runs SET heard_at = $2 WHERE id = $1", [runId, at]));
}
