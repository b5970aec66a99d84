import type { Database } from "@/server/db/database";
import { prepared } from "@/server/db/sql";
import type { App } from "@/server/engine/app";
import { execute, onRun } from "@/server/engine/execute";
import { sweep } from "@/server/engine/jobs/sweep";
import { includeLiveBelow } from "@/server/features/traces/command-trace";
import { SYSTEM } from "@/server/protocol/actor";
import { ROOT } from "@/server/protocol/ids";
import { checkSilence, silenceDue } from "@/server/protocol/run/silence";
import { traceAt } from "@/server/protocol/trace/state";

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
    async command(stored) {
      if (stored.state.run.checkout) await includeLiveBelow(app, stored, traceAt(stored.state, ROOT));
      return checkSilence.with({ heard_at: stored.heard_at?.toISOString() ?? null });
    },
  });
  await postponeCheck(app.db, state.run, silenceDue(state.run, heard_at?.toISOString() ?? null));
}

async function runsDueForCheck(db: Database, now: Date, most: number): Promise<string[]> {
  const text = "SELECT id FROM runs WHERE check_at <= $1 ORDER BY check_at LIMIT $2";
  return (await db.query<{ id: string }>(prepared(text, [now, most]))).map(({ id }) => id);
}

/** Commits only ever bring a check forward, which spares its index. Putting it off happens here. */
async function postponeCheck(db: Database, run: { id: string; sequence: number }, until: Date | null) {
  const text = "UPDATE runs SET check_at = $3 WHERE id = $1 AND sequence = $2";
  await db.query(prepared(text, [run.id, run.sequence, until]));
}
