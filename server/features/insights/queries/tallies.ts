import type { Database } from "@/server/db/database";
import type { Transaction } from "@/server/db/locks";
import { unpack } from "@/server/db/packing";
import { bytes, Sql } from "@/server/db/sql";
import { type EventRow, eventsBetween, rowsBetween } from "@/server/engine/store/events";
import type { Alarm } from "@/server/features/insights/counting/count-people";
import { newTally, type Tally } from "@/server/features/insights/counting/tally";
import type { Counter, Pair } from "@/server/features/insights/wire/counts";
import { idsOfDay } from "@/server/features/insights/wire/period";
import { log } from "@/server/log";
import type { Event } from "@/server/protocol/events";
import type { Run } from "@/server/protocol/run/state";

// No statement here is prepared, and each run is reached by a lateral join, so that none can become a scan.

/** `sequence` is the run's, and `version` is 0 until a tally has been stored. */
export type Counted = { run_id: string; project_id: string; sequence: number; version: number; tally: Tally };

/** Those of these runs that have more to count, or an alarm that may have been acknowledged. */
export async function loadUnfinished(db: Database, ids: string[]): Promise<Counted[]> {
  const rows = await db.query<Omit<Counted, "tally"> & { state: string | null; imported: boolean }>({
    text: `SELECT wanted.id AS run_id, run.project_id, run.sequence, coalesce(version, 0) AS version, state, imported
      FROM unnest($1::uuid[]) AS wanted(id)
      CROSS JOIN LATERAL (
        SELECT project_id, sequence, status = 'stopped' AND strpos(head, '"imported":null') = 0 AS imported
        FROM runs WHERE id = wanted.id LIMIT 1
      ) AS run
      LEFT JOIN LATERAL (SELECT sequence, version, state FROM tallies WHERE run_id = wanted.id LIMIT 1) AS tally ON true
      WHERE tally.sequence IS DISTINCT FROM run.sequence OR strpos(state, '"alarms":') > 0`,
    values: [ids],
  });
  return rows.map(({ state, imported, ...row }) => {
    const tally: Tally = state ? JSON.parse(state) : newTally();
    // Anyone can write a file, so the events of an imported run are never read.
    return { ...row, tally: imported ? { ...tally, read: row.sequence, imported } : tally };
  });
}

export type EventRange = { run_id: string; after: number; through: number };

/** The events of each range, in the same order. No two ranges are of one run. */
export async function loadEventRanges(db: Database, ranges: EventRange[]): Promise<Event[][]> {
  const sql = new Sql();
  const table = sql.table(ranges, {
    run_id: ["uuid", (range) => range.run_id],
    after: ["int", (range) => range.after],
    through: ["int", (range) => range.through],
  });
  const rows = await db.query<EventRow & { run_id: string }>({
    values: sql.values,
    text: `SELECT new.run_id, found.* FROM ${table},
      LATERAL (${rowsBetween("new.run_id", "new.after", "new.through")}) AS found`,
  });
  const byRun = new Map(ranges.map(({ run_id }) => [run_id, [] as EventRow[]]));
  for (const row of rows) byRun.get(row.run_id)?.push(row);
  return ranges.map(({ run_id, after, through }) => {
    try {
      return eventsBetween(byRun.get(run_id) ?? [], after, through).map(({ event }) => event);
    } catch {
      log.warn({ run_id }, "Insights leaves out a damaged run. Run `countersign verify`");
      return [];
    }
  });
}

export type WantedValidation = { run_id: string; body: string; trace: number | null };

/** Each one's stored result, and its trace where one is named. Both are null once the run is purged. */
export async function loadValidations(db: Database, wanted: WantedValidation[]) {
  if (wanted.length === 0) return [];
  const sql = new Sql();
  const table = sql.table(wanted, {
    run_id: ["uuid", (one) => one.run_id],
    body: ["bytea", (one) => bytes(one.body)],
    trace: ["int", (one) => one.trace],
  });
  const rows = await db.query<{ result: Buffer | null; trace: string | null }>({
    values: sql.values,
    text: `SELECT (SELECT content FROM bodies WHERE run_id = new.run_id AND hash = new.body) AS result,
      (SELECT record FROM traces WHERE run_id = new.run_id AND number = new.trace) AS trace FROM ${table}`,
  });
  return rows.map(({ result, trace }) => ({ result: result && unpack(result).toString(), trace }));
}

export async function loadAlarms(db: Database, runs: Counted[]): Promise<(Alarm & { run_id: string })[]> {
  const wanted = runs.flatMap(
    ({ run_id, tally }) => tally.alarms?.map((sequence) => ({ run_id, sequence })) ?? [],
  );
  if (wanted.length === 0) return [];
  const sql = new Sql();
  const table = sql.table(wanted, {
    run_id: ["uuid", (one) => one.run_id],
    sequence: ["int", (one) => one.sequence],
  });
  return db.query({
    values: sql.values,
    text: `SELECT item.* FROM (SELECT run_id, array_agg(sequence) AS sequences FROM ${table} GROUP BY run_id) AS run,
      LATERAL (
        SELECT run_id, sequence, coalesce(alarm_id <> id, false) AS joined, opened_at, acknowledged_at, closed_at
        FROM inbox_items, LATERAL (SELECT split_part(id, '-', 6)::int AS sequence) AS named
        WHERE run_id = run.run_id AND alarm AND sequence = ANY(sequences) OFFSET 0
      ) AS item`,
  });
}

/**
 * Returns the runs whose tally was written. The version's guard drops what another replica has counted already,
 * and the lock keeps the tally of a run that is being purged from outliving it.
 */
export async function saveTallies(tx: Transaction, runs: Counted[]): Promise<Set<string>> {
  const sql = new Sql();
  const table = sql.table(runs, {
    run_id: ["uuid", (run) => run.run_id],
    project_id: ["uuid", (run) => run.project_id],
    sequence: ["int", (run) => run.tally.read],
    version: ["int", (run) => run.version + 1],
    state: ["text", (run) => JSON.stringify(run.tally)],
  });
  const saved = await tx.$queryRawUnsafe<{ run_id: string }[]>(
    `INSERT INTO tallies (run_id, project_id, sequence, version, state)
     SELECT new.* FROM ${table}, LATERAL (SELECT FROM runs WHERE id = new.run_id FOR KEY SHARE) AS run
     ON CONFLICT (run_id) DO UPDATE SET sequence = excluded.sequence, version = excluded.version, state = excluded.state
     WHERE tallies.version = excluded.version - 1 RETURNING run_id`,
    ...sql.values,
  );
  return new Set(saved.map(({ run_id }) => run_id));
}

/** Has the run counted again, also if this process dies first or is counting it now. */
export async function reopenTally(tx: Transaction, runId: string): Promise<void> {
  // The run's row comes first, as in a purge, or each could hold a row that the other wants.
  await tx.$executeRaw`SELECT FROM runs WHERE id = ${runId}::uuid FOR KEY SHARE`;
  await tx.$executeRaw`UPDATE tallies SET sequence = 0, version = version + 1 WHERE run_id = ${runId}::uuid`;
}

export type TallyQuery = Partial<Pair> & {
  project_id: string;
  day: string;
  before: string | null;
  limit: number;
  counters?: readonly Counter[];
};

/** A day's tallies, the newest first. Counters and names only thin them out: check each one that comes back. */
export async function talliesOfDay(tx: Transaction, query: TallyQuery) {
  const sql = new Sql();
  const [first, beyond] = idsOfDay(query.day);
  const holds = (text: string) => `strpos(state, ${sql.bind(text, "text")}) > 0`;
  const conditions = [
    `run_id >= ${sql.bind(first, "uuid")}`,
    `run_id < ${sql.bind(query.before && query.before < beyond ? query.before : beyond, "uuid")}`,
    `project_id = ${sql.bind(query.project_id, "uuid")}`,
    query.counters && `(${query.counters.map((counter) => holds(`"${counter}":`)).join(" OR ")})`,
    ...[query.author, query.reviewer].map((name) => name && holds(JSON.stringify(name))),
  ].filter(Boolean);
  const rows = await tx.$queryRawUnsafe<{ run_id: string; state: string }[]>(
    `SELECT run_id, state FROM tallies WHERE ${conditions.join(" AND ")}
     ORDER BY run_id DESC LIMIT ${sql.bind(query.limit, "int")}`,
    ...sql.values,
  );
  return rows.map(({ run_id, state }) => ({ run_id, tally: JSON.parse(state) as Tally }));
}

export async function loadHeads(db: Database, ids: string[]): Promise<Run[]> {
  const rows = await db.prisma.run.findMany({
    where: { id: { in: ids } },
    select: { head: true },
    orderBy: { id: "desc" },
  });
  return rows.map(({ head }) => JSON.parse(head));
}
