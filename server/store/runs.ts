import { sha256 } from "@/server/protocol/digest";
import type { Event } from "@/server/protocol/events";
import { initialState, type State } from "@/server/protocol/state";
import { CHAIN_START } from "./chain";
import type { Database } from "./database";
import { bytes, prepared } from "./sql";

/** A run as one commit left it. */
export type Stored = { state: State; hash: Buffer; seen_version: number; heard_at: Date | null };

type Row = { head: string; plan: string } & Omit<Stored, "state">;
const COLUMNS = "head, plan, hash, seen_version, heard_at";

function fromRow({ head, plan, ...rest }: Row): Stored {
  return { state: { ...initialState(), run: JSON.parse(head), plan: JSON.parse(plan) }, ...rest };
}

export function nothingStored(): Stored {
  return { state: initialState(), hash: CHAIN_START, seen_version: 0, heard_at: null };
}

export function externalHash(externalId: string): Buffer {
  return bytes(sha256(externalId));
}

export async function loadRun(db: Database, id: string): Promise<Stored | undefined> {
  const [row] = await db.query<Row>(prepared(`SELECT ${COLUMNS} FROM runs WHERE id = $1`, [id]));
  return row && fromRow(row);
}

export async function loadNewestRun(
  db: Database,
  projectId: string,
  externalId: string,
): Promise<Stored | undefined> {
  const [row] = await db.query<Row>(
    prepared(
      `SELECT ${COLUMNS} FROM runs WHERE project_id = $1 AND external_hash = $2 ORDER BY generation DESC LIMIT 1`,
      [projectId, externalHash(externalId)],
    ),
  );
  return row && fromRow(row);
}

export async function loadSequences(db: Database, ids: string[]) {
  return db.query<{ id: string; project_id: string; sequence: number }>(
    prepared("SELECT id, project_id, sequence FROM runs WHERE id = ANY($1::uuid[])", [ids]),
  );
}

export type StoredEvent = { event: Event; data: string; hash: Buffer };

export async function loadEvents(
  db: Database,
  runId: string,
  after: number,
  limit: number,
): Promise<StoredEvent[]> {
  const rows = await db.query<{ data: string; hash: Buffer }>(
    prepared("SELECT data, hash FROM events WHERE run_id = $1 AND sequence > $2 ORDER BY sequence LIMIT $3", [
      runId,
      after,
      limit,
    ]),
  );
  return rows.map((row) => ({ ...row, event: JSON.parse(row.data) }));
}

/** A run's whole log, a bounded query at a time. */
export async function* streamEvents(db: Database, runId: string): AsyncGenerator<StoredEvent> {
  for (let after = 0; ; ) {
    const batch = await loadEvents(db, runId, after, 2000);
    yield* batch;
    if (batch.length < 2000) return;
    after = batch.at(-1)?.event.sequence ?? after;
  }
}
