import { hash } from "node:crypto";
import type { Reader } from "@/server/db/backend";
import { pack, unpackedOrEmpty } from "@/server/db/packing";
import { prepared, type Sql } from "@/server/db/sql";
import type { Event } from "@/server/protocol/events";

/** An event as the chain covers it. */
export type Link = { sequence: number; hash: Buffer; data: string };
/** Neighbouring events, usually one command's, which compress well together. `sequence` is the last one's. */
export type EventRow = { sequence: number; hashes: Buffer; data: Buffer };
export type StoredEvent = Link & { event: Event };

const HASH_BYTES = 32;
export const MOST_EVENTS_IN_ROW = 100;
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

export class DamagedRow extends Error {}

export function linksIn({ sequence, hashes, data }: EventRow): Link[] {
  const lines = unpackedOrEmpty(data).toString().split("\n");
  if (!lines[0] || lines.length * HASH_BYTES !== hashes.length)
    throw new DamagedRow("A row of events is damaged.");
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

export const CHAIN_START: Buffer = Buffer.alloc(0);

/** Events name bodies by their hashes, so the chain covers those too. */
export function nextLink(previous: Uint8Array, data: string): Buffer {
  return hash("sha256", Buffer.concat([previous, Buffer.from(data)]), "buffer");
}
