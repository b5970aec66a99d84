import type { Database } from "@/server/db/database";
import { unpackValue } from "@/server/db/packing";
import { bytes, prepared } from "@/server/db/sql";
import { sha256 } from "@/server/protocol/digest";
import { ROOT } from "@/server/protocol/ids";
import type { PlanHistory, Run } from "@/server/protocol/run/state";
import { initialState, type State } from "@/server/protocol/state";
import type { Trace } from "@/server/protocol/trace/state";
import { CHAIN_START } from "./events";

/** A run as one commit left it. */
export type StoredRun = { state: State; hash: Buffer; seen_version: number; heard_at: Date | null };

type Row = { head: string; plan: Buffer; traces: string | null } & Omit<StoredRun, "state">;

/**
 * The head and the traces come from one snapshot. Each trace is found by its whole key, so that no plan can turn
 * this into a scan of the run.
 */
const COLUMNS = `head, plan, hash, seen_version, heard_at, (
  SELECT string_agg((SELECT record FROM traces WHERE run_id = runs.id AND number = needed.number), ',')
  FROM (
    SELECT DISTINCT unnest((SELECT path || number FROM traces WHERE run_id = runs.id AND number = named.number)) AS number
    FROM unnest($1::int[]) AS named(number)
  ) AS needed) AS traces`;

function fromRow({ head, plan, traces, ...rest }: Row): StoredRun {
  const records: Trace[] = JSON.parse(`[${traces ?? ""}]`);
  const loaded = {
    run: JSON.parse(head),
    plan: unpackValue<PlanHistory>(plan),
    traces: new Map(records.map((trace) => [trace.number, trace])),
  };
  return { state: { ...initialState(), ...loaded }, ...rest };
}

export function nothingStored(): StoredRun {
  return { state: initialState(), hash: CHAIN_START, seen_version: 0, heard_at: null };
}

export function externalHash(externalId: string): Buffer {
  return bytes(sha256(externalId));
}

/** The run, with these traces and their ancestors. */
export async function loadRun(db: Database, id: string, traces = [ROOT]): Promise<StoredRun | undefined> {
  const [row] = await db.query<Row>(prepared(`SELECT ${COLUMNS} FROM runs WHERE id = $2`, [traces, id]));
  return row && fromRow(row);
}

const GENERATIONS_READ = 20;

/** The latest run with this id, or before it one that has not ended, since a revocation can reopen an older one. */
export async function loadByExternalId(
  db: Database,
  projectId: string,
  externalId: string,
): Promise<StoredRun | undefined> {
  const text = `SELECT ${COLUMNS} FROM (
      SELECT * FROM runs WHERE project_id = $2 AND external_hash = $3 ORDER BY generation DESC LIMIT ${GENERATIONS_READ}
    ) AS runs ORDER BY waiting_on = 'nobody', generation DESC LIMIT 1`;
  const [row] = await db.query<Row>(prepared(text, [[ROOT], projectId, externalHash(externalId)]));
  return row && fromRow(row);
}

export async function loadSequences(db: Database, ids: string[]) {
  return db.query<{ id: string; project_id: string; sequence: number }>(
    prepared("SELECT id, project_id, sequence FROM runs WHERE id = ANY($1::uuid[])", [ids]),
  );
}

/** Those of these runs that are still there, and are the project's. */
export async function loadHeads(db: Database, projectId: string, ids: string[]): Promise<Run[]> {
  if (ids.length === 0) return [];
  const text = "SELECT head FROM runs WHERE id = ANY($1::uuid[]) AND project_id = $2 ORDER BY id";
  return (await db.query<{ head: string }>(prepared(text, [ids, projectId]))).map(({ head }) =>
    JSON.parse(head),
  );
}
