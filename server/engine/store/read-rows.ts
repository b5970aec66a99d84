import type { Reader } from "@/server/db/backend";
import type { Database } from "@/server/db/database";
import { type Event, isBeyond } from "@/server/protocol/events";
import { evolve } from "@/server/protocol/evolve";
import { initialState, type State } from "@/server/protocol/state";
import { type EventRow, type Link, linksIn } from "./events";

const ROWS_AT_ONCE = 1000;

export const BYTES_AT_ONCE = 4 * 2 ** 20;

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
export const AS_OF =
  "(SELECT sequence FROM events WHERE run_id = $1 ORDER BY sequence DESC LIMIT 1) AS as_of";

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

/** A run's log after one sequence and through another, a bounded query at a time. */
export async function* readLog(
  db: Reader,
  runId: string,
  through = Infinity,
  after?: number,
): AsyncGenerator<Link> {
  for await (const row of readRows(db, "events", runId, after)) {
    for (const link of linksIn(row)) {
      if (link.sequence > through) return;
      yield link;
    }
    if (row.sequence === through) return;
  }
}

/** The whole state of a run after `sequence`, from its events alone. */
export async function replayRun(db: Database, runId: string, sequence = Infinity): Promise<State> {
  let state = initialState();
  for await (const { data } of readLog(db, runId)) {
    const event: Event = JSON.parse(data);
    if (isBeyond(event, sequence)) break;
    state = evolve(state, event);
  }
  return state;
}
