import type { Reader } from "@/server/db/backend";
import { unpackValue } from "@/server/db/packing";
import { bytes, prepared, type Sql } from "@/server/db/sql";
import type { PlanHistory, Run } from "@/server/protocol/run/state";
import type { NewFileChange } from "./file-changes";

export type RefusalRow = { key: string; position: number; at: string };
/** `absent`: the keys that the command was decided without. Where one of them stands, nothing is committed. */
export type RefusalWrites = {
  absent: string[];
  made: RefusalRow[];
  lifted: string[];
  files: NewFileChange[];
};

/** The newest refusal under each of these keys, with its run. */
export async function loadRefusals(db: Reader, keys: string[]) {
  const text = `SELECT found.key, found.position, source.*
    FROM unnest($1::bytea[]) AS wanted(key), LATERAL (
      SELECT key, run_id, position FROM refusals WHERE key = wanted.key ORDER BY created_at DESC LIMIT 1
    ) AS found, LATERAL (SELECT head, plan FROM runs WHERE id = found.run_id OFFSET 0) AS source`;
  const rows = await db.query<{ key: Buffer; position: number; head: string; plan: Buffer }>(
    prepared(text, [keys.map(bytes)]),
  );
  return new Map(
    rows.map(({ key, position, head, plan }) => [
      key.toString("hex"),
      { position, run: JSON.parse(head) as Run, plan: unpackValue<PlanHistory>(plan) },
    ]),
  );
}

/** Conditions for the commit's guard. */
export function stillAbsent(sql: Sql, keys: string[]): string[] {
  return keys.map((key) => `NOT EXISTS (SELECT FROM refusals WHERE key = ${sql.bind(bytes(key), "bytea")})`);
}

/** A part of the commit. */
export function insertRefusals(sql: Sql, rows: RefusalRow[]): string {
  const table = sql.table([...new Map(rows.map((row) => [row.key, row])).values()], {
    key: ["bytea", (row) => bytes(row.key)],
    position: ["int", (row) => row.position],
    created_at: ["timestamptz", (row) => row.at],
  });
  return `INSERT INTO refusals (run_id, key, position, created_at) SELECT head.id, new.* FROM head, ${table}
    ON CONFLICT (key, run_id) DO UPDATE SET position = excluded.position, created_at = excluded.created_at`;
}

/** A part of the commit. */
export function deleteRefusals(sql: Sql, key: string): string {
  return `DELETE FROM refusals WHERE key = ${sql.bind(bytes(key), "bytea")} AND EXISTS (SELECT FROM head)`;
}
