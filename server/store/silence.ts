import type { Database } from "./database";
import { prepared } from "./sql";

export async function noteHeartbeat(db: Database, runId: string, at: Date): Promise<void> {
  await db.query(prepared("UPDATE runs SET heard_at = $2 WHERE id = $1", [runId, at]));
}

export async function runsDueForCheck(db: Database, now: Date, most: number): Promise<string[]> {
  const text = "SELECT id FROM runs WHERE check_at <= $1 ORDER BY check_at LIMIT $2";
  return (await db.query<{ id: string }>(prepared(text, [now, most]))).map(({ id }) => id);
}

/** Commits only ever bring a check forward, which spares its index. Putting it off happens here. */
export async function postponeCheck(db: Database, run: { id: string; sequence: number }, until: Date | null) {
  const text = "UPDATE runs SET check_at = $3 WHERE id = $1 AND sequence = $2";
  await db.query(prepared(text, [run.id, run.sequence, until]));
}
