import type { Reader } from "@/server/store/database";
import { type EventRow, type Link, linksIn } from "@/server/store/events";

const ROWS_AT_ONCE = 1000;
const BYTES_AT_ONCE = 4 * 2 ** 20;

export type BodyRow = { hash: Buffer; content: Buffer };
export type RecordRow = Record<string, unknown> & { record: string };
type Rows = { events: EventRow; bodies: BodyRow; traces: RecordRow; context_items: RecordRow };

/** Each table's key within a run, a value below every key, and its large column. */
const LAYOUT: Record<keyof Rows, [key: string, lowest: unknown, large: string]> = {
  events: ["sequence", -(2 ** 31), "data"],
  bodies: ["hash", Buffer.alloc(0), "content"],
  traces: ["number", -(2 ** 31), "record"],
  context_items: ["ref_id", "", "record"],
};

/** The log's last sequence, as the statement that holds this sees it. */
const AS_OF = "(SELECT sequence FROM events WHERE run_id = $1 ORDER BY sequence DESC LIMIT 1) AS as_of";

/**
 * A run's rows in one table, in batches bounded in rows and bytes. Each row says how long the log was when it
 * was read, so it can be compared with a replay while the run goes on.
 */
export async function* readRows<Name extends keyof Rows>(
  db: Reader,
  table: Name,
  runId: string,
  from?: unknown,
) {
  const [key, lowest, large] = LAYOUT[table];
  // A limit that the planner cannot read makes it walk the index, whatever it believes about the run's size.
  const text = `SELECT *, ${AS_OF} FROM (
      SELECT *, sum(octet_length(${large})) OVER (ORDER BY ${key}) - octet_length(${large}) AS bytes_before,
        lead(true) OVER (ORDER BY ${key}) AS has_next
      FROM (SELECT * FROM ${table} WHERE run_id = $1 AND ${key} > $2 ORDER BY ${key} LIMIT (SELECT ${ROWS_AT_ONCE})) AS ahead
    ) AS sized WHERE bytes_before < ${BYTES_AT_ONCE} ORDER BY ${key}`;
  for (let after = from ?? lowest; ; ) {
    const rows = await db.query<Rows[Name] & { as_of: number | null; has_next: true | null }>({
      text,
      values: [runId, after],
    });
    yield* rows;
    const last = rows.at(-1);
    if (!last || (!last.has_next && rows.length < ROWS_AT_ONCE)) return;
    after = (last as Record<string, unknown>)[key];
  }
}

/** A run's log, through this sequence. */
export async function* readLog(db: Reader, runId: string, through: number): AsyncGenerator<Link> {
  for await (const row of readRows(db, "events", runId)) {
    for (const link of linksIn(row)) {
      if (link.sequence > through) return;
      yield link;
    }
  }
}

export type HeadRow = Record<string, unknown> & {
  sequence: number;
  hash: Buffer;
  head: string;
  plan: Buffer;
};
export type OpenItem = { id: string; project_id: string; trace_id: string | null; reason: string };
export type Standing = { as_of: number | null; head: HeadRow | null; purged: boolean; items: OpenItem[] };

/** The run's row and its open inbox items, from one snapshot. */
export async function readStanding(db: Reader, runId: string): Promise<Standing> {
  const [row] = await db.query<HeadRow & Omit<Standing, "head">>({
    text: `SELECT runs.*, ${AS_OF}, EXISTS (SELECT FROM tombstones WHERE id = $1) AS purged,
        (SELECT coalesce(json_agg(item), '[]') FROM (
          SELECT id, project_id, trace_id, reason FROM inbox_items WHERE run_id = $1 AND closed_at IS NULL
        ) AS item) AS items
      FROM (SELECT) AS one LEFT JOIN runs ON runs.id = $1`,
    values: [runId],
  });
  const { as_of = null, purged = false, items = [] } = row ?? {};
  return { as_of, purged, items, head: row?.id ? row : null };
}

/** Every run that has a row or a log. */
export async function* allRunIds(db: Reader): AsyncGenerator<string> {
  const text = `SELECT least(
    (SELECT id FROM runs WHERE id > $1 ORDER BY id LIMIT 1),
    (SELECT run_id FROM events WHERE run_id > $1 ORDER BY run_id LIMIT 1)) AS id`;
  for (let id: string | null = "00000000-0000-0000-0000-000000000000"; ; yield id) {
    const [next]: { id: string | null }[] = await db.query({ text, values: [id] });
    id = next?.id ?? null;
    if (!id) return;
  }
}

/** Reads these bodies of a run, a bounded number of bytes at a time. */
export async function* readBodies(db: Reader, runId: string, hashes: Buffer[]): AsyncGenerator<BodyRow> {
  const text = `SELECT hash, content, place::int FROM (
      SELECT *, sum(octet_length(content)) OVER (ORDER BY place) - octet_length(content) AS bytes_before
      FROM unnest($2::bytea[]) WITH ORDINALITY AS wanted(hash, place),
        LATERAL (SELECT content FROM bodies WHERE run_id = $1 AND hash = wanted.hash LIMIT 1) AS found
    ) AS sized WHERE bytes_before < ${BYTES_AT_ONCE} ORDER BY place`;
  for (let left = hashes; left.length > 0; ) {
    const rows = await db.query<BodyRow & { place: number }>({ text, values: [runId, left] });
    yield* rows;
    left = left.slice(rows.at(-1)?.place ?? left.length);
  }
}
