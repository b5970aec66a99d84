import type { Event } from "@/server/protocol/events";
import type { Reader } from "./database";
import { pack, unpack } from "./packing";
import { prepared, type Sql } from "./sql";

/** An event as the chain covers it. */
export type Link = { sequence: number; hash: Buffer; data: string };
/** Neighbouring events, usually one command's, which compress well together. `sequence` is the last one's. */
export type EventRow = { sequence: number; hashes: Buffer; data: Buffer };
export type StoredEvent = Link & { event: Event };

const HASH_BYTES = 32;
export const MOST_EVENTS_IN_ROW = 100;
const READ_AT_ONCE = 2000;

export function rowsOf(links: Link[]): EventRow[] {
  const rows: EventRow[] = [];
  for (let start = 0; start < links.length; start += MOST_EVENTS_IN_ROW) {
    const part = links.slice(start, start + MOST_EVENTS_IN_ROW);
    rows.push({
      sequence: (part.at(-1) as Link).sequence,
      hashes: Buffer.concat(part.map(({ hash }) => hash)),
      data: pack(Buffer.from(part.map(({ data }) => data).join("\n"))),
    });
  }
  return rows;
}

/** Throws if the row is damaged. */
export function linksIn({ sequence, hashes, data }: EventRow): Link[] {
  const lines = unpack(data).toString().split("\n");
  if (lines.length * HASH_BYTES !== hashes.length) throw new Error("A row of events is damaged.");
  return lines.map((line, index) => ({
    sequence: sequence - lines.length + index + 1,
    hash: hashes.subarray(index * HASH_BYTES, (index + 1) * HASH_BYTES),
    data: line,
  }));
}

export function insertEvents(sql: Sql, rows: EventRow[]): string {
  const table = sql.table(rows, {
    sequence: ["int", (row) => row.sequence],
    hashes: ["bytea", (row) => row.hashes],
    data: ["bytea", (row) => row.data],
  });
  return `INSERT INTO events (run_id, sequence, hashes, data) SELECT head.id, new.* FROM head, ${table}`;
}

/** The query for the rows that hold a run's events after one sequence and through another. All three are SQL. */
export function rowsBetween(runId: string, after: string, through: string): string {
  return `SELECT sequence, hashes, data FROM events
    WHERE run_id = ${runId} AND sequence > ${after} AND sequence < ${through} + ${MOST_EVENTS_IN_ROW}::bigint
      AND sequence - octet_length(hashes) / ${HASH_BYTES} < ${through}
    ORDER BY sequence`;
}

/** The first and the last of those rows may hold others too. */
export function eventsBetween(rows: EventRow[], after: number, through: number): StoredEvent[] {
  return rows
    .flatMap(linksIn)
    .filter(({ sequence }) => sequence > after && sequence <= through)
    .map(({ sequence, hash, data }) => ({ sequence, hash, data, event: JSON.parse(data) }));
}

export async function loadEvents(db: Reader, runId: string, after: number, limit: number) {
  const statement = prepared(rowsBetween("$1", "$2::int", "$3::bigint"), [runId, after, after + limit]);
  return eventsBetween(await db.query<EventRow>(statement), after, after + limit);
}

/** A run's whole log, a bounded query at a time. */
export async function* streamEvents(db: Reader, runId: string): AsyncGenerator<StoredEvent> {
  for (let after = 0; ; after += READ_AT_ONCE) {
    const batch = await loadEvents(db, runId, after, READ_AT_ONCE);
    yield* batch;
    if (batch.length < READ_AT_ONCE) return;
  }
}
