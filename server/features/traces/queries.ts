import type { Statement } from "@/server/db/backend";
import type { Database } from "@/server/db/database";
import { prepared, Sql, storable } from "@/server/db/sql";
import { externalHash } from "@/server/engine/store/runs";
import type { ContextItem } from "@/server/protocol/trace/records";
import { isLive, OPEN, openCount, type Trace } from "@/server/protocol/trace/state";
import type { ListTracesInput } from "./wire";

const PAGE = 2000;

async function records<Record>(db: Database, statement: Statement): Promise<Record[]> {
  return (await db.query<{ record: string }>(statement)).map(({ record }) => JSON.parse(record));
}

/** With `=`, a planner that has seen mostly one value would look for a rare one by walking the whole run. */
function inOrderOf(column: string, value: string): string {
  return `${column} BETWEEN ${value} AND ${value} ORDER BY ${column}, number`;
}

/** The first few children in each of the `pending` states: a trace's status while open, or "owed". */
export function pendingChildren(
  db: Database,
  runId: string,
  parent: number,
  states: readonly string[],
  most: number,
) {
  const text = `SELECT record FROM unnest($3::text[]) AS wanted(state), LATERAL (
    SELECT record FROM traces WHERE run_id = $1 AND parent = $2 AND ${inOrderOf("pending", "state")} LIMIT $4) AS found`;
  return records<Trace>(db, prepared(text, [runId, parent, states, most]));
}

/** Two open traces of each batch: enough to tell whether it is still open once one of them closes. */
export function openInBatches(db: Database, runId: string, batches: number[]) {
  const text = `SELECT record FROM unnest($2::int[]) AS wanted(sequence), unnest($3::text[]) AS open(state), LATERAL (
    SELECT record FROM traces WHERE run_id = $1 AND batch = sequence AND pending = state LIMIT 2) AS found`;
  return records<Trace>(db, prepared(text, [runId, batches, OPEN]));
}

export function childrenByExternalId(db: Database, runId: string, parent: number, ids: string[]) {
  // OFFSET 0 keeps this one index lookup an id, whatever the planner believes about the parent's size.
  const text = `SELECT record FROM unnest($3::bytea[]) AS wanted(hash), LATERAL (
    SELECT record FROM traces WHERE run_id = $1 AND parent = $2 AND external_hash = hash OFFSET 0) AS found`;
  return records<Trace>(db, prepared(text, [runId, parent, ids.map(externalHash)]));
}

export function childrenFrom(db: Database, runId: string, parent: number, ordinal: number, limit: number) {
  const text =
    "SELECT record FROM traces WHERE run_id = $1 AND parent = $2 AND ordinal >= $3 ORDER BY ordinal LIMIT $4";
  return records<Trace>(db, prepared(text, [runId, parent, ordinal, limit]));
}

export async function allChildren(db: Database, runId: string, parent: Trace): Promise<Trace[]> {
  const children: Trace[] = [];
  for (let from = 0; from < (parent.children.total ?? 0); from += PAGE) {
    children.push(...(await childrenFrom(db, runId, parent.number, from, PAGE)));
  }
  return children;
}

/** Descendants, level by level, in bounded queries. `live` leaves out what is closed, and so all below it. */
export async function descendants(
  db: Database,
  runId: string,
  top: Trace,
  which: "all" | "live",
): Promise<Trace[]> {
  const text = `SELECT record FROM unnest($2::int[]) AS wanted(number), LATERAL (
    SELECT record FROM traces WHERE run_id = $1 AND parent = wanted.number
    ${which === "live" ? "AND pending IS NOT NULL" : ""} OFFSET 0) AS found`;
  const sizeOf = ({ children }: Trace) =>
    which === "all" ? (children.total ?? 0) : openCount(children) + (children.owed ?? 0);
  const found: Trace[] = [];
  const parents = [top];
  const take = (children: Trace[]) => {
    for (const child of children.filter((trace) => which === "all" || isLive(trace))) {
      found.push(child);
      if (sizeOf(child) > 0) parents.push(child);
    }
  };
  for (let parent = parents.pop(); parent; parent = parents.pop()) {
    let size = sizeOf(parent);
    if (size > PAGE) {
      take(await allChildren(db, runId, parent));
      continue;
    }
    const group = [parent.number];
    for (let next = parents.at(-1); next && size + sizeOf(next) <= PAGE; next = parents.at(-1)) {
      size += sizeOf(next);
      group.push(next.number);
      parents.pop();
    }
    if (size > 0) take(await records<Trace>(db, prepared(text, [runId, group])));
  }
  return found;
}

/** The first traces that wait on each of `whom`, in that order. */
export function tracesWaitingOn(db: Database, runId: string, whom: string[], most: number) {
  const text = `SELECT record FROM unnest($2::text[]) WITH ORDINALITY AS wanted(who, rank), LATERAL (
      SELECT number, record FROM traces WHERE run_id = $1 AND ${inOrderOf("waits_on", "who")} LIMIT $3
    ) AS found ORDER BY rank, number LIMIT $3`;
  return records<Trace>(db, prepared(text, [runId, whom, most]));
}

/** In the order that they were made. `below` keeps to one trace and its descendants. */
export function listTraces(db: Database, filter: ListTracesInput, after: number, below: number | null) {
  const sql = new Sql();
  const conditions = [
    `run_id = ${sql.bind(filter.id, "uuid")} AND number > ${sql.bind(after, "int")}`,
    below !== null && `${sql.bind(below, "int")} = ANY(path || number)`,
    filter.open && "pending = status",
    filter.open === false && "pending IS DISTINCT FROM status",
    filter.status && `status = ${sql.bind(filter.status, "text")}`,
    filter.needs_person && "waits_on = 'person'",
    filter.search && `strpos(lower(title), lower(${sql.bind(storable(filter.search), "text")})) > 0`,
  ].filter(Boolean);
  const text = `SELECT record FROM traces WHERE ${conditions.join(" AND ")}
    ORDER BY number LIMIT ${sql.bind(filter.limit + 1, "int")}`;
  return records<Trace>(db, { text, values: sql.values });
}

export async function contextItems(db: Database, runId: string, refIds: string[]): Promise<ContextItem[]> {
  if (refIds.length === 0) return [];
  const text = "SELECT record FROM context_items WHERE run_id = $1 AND ref_id = ANY($2::text[])";
  return records<ContextItem>(db, prepared(text, [runId, refIds.map(storable)]));
}

export function contextStoredBy(db: Database, runId: string, trace: number, most: number) {
  const text = "SELECT record FROM context_items WHERE run_id = $1 AND trace = $2 LIMIT $3";
  return records<ContextItem>(db, prepared(text, [runId, trace, most]));
}

/** How many children each of `parents` had at a sequence, by halving: ordinals follow the order of creation. */
export async function childCountsAt(db: Database, runId: string, parents: Trace[], sequence: number) {
  const text = `WITH RECURSIVE search(parent, low, high) AS (
      SELECT parent, 0, total FROM unnest($2::int[], $3::int[]) AS given(parent, total)
      UNION ALL
      SELECT search.parent, CASE WHEN existed THEN middle + 1 ELSE low END, CASE WHEN existed THEN high ELSE middle END
      FROM search, LATERAL (SELECT (low + high) / 2 AS middle) AS half, LATERAL (
        SELECT born <= $4 AS existed FROM traces WHERE run_id = $1 AND traces.parent = search.parent AND ordinal = middle
        LIMIT 1) AS child
      WHERE low < high)
    SELECT parent, low AS count FROM search WHERE low = high`;
  const values = [
    runId,
    parents.map(({ number }) => number),
    parents.map(({ children }) => children.total ?? 0),
    sequence,
  ];
  const rows = await db.query<{ parent: number; count: number }>(prepared(text, values));
  return new Map(rows.map(({ parent, count }) => [parent, count]));
}
