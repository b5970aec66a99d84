import { setImmediate } from "node:timers/promises";
import pg from "pg";
import type { Writer } from "@/server/db/database";
import { listColumns } from "@/server/db/list-columns";
import { pack, packValue } from "@/server/db/packing";
import { bytes, Sql } from "@/server/db/sql";
import { deleteJob, hastenJobsOfRun, insertJobs, type Job, type NewJob } from "@/server/engine/jobs/queue";
import type { Event } from "@/server/protocol/events";
import type { BodyRef } from "@/server/protocol/run/records";
import { silenceDue } from "@/server/protocol/run/silence";
import { waitingOn } from "@/server/protocol/run/state";
import { changedIn, type State } from "@/server/protocol/state";
import { insertAudit, type NewAuditRow } from "./audit";
import { insertCopies, sourcesOf } from "./copies";
import { insertEvents, MOST_EVENTS_IN_ROW, nextLink, rowsOf } from "./events";
import { fileChangesIn, insertFileChanges } from "./file-changes";
import { closeItems, type ItemChanges, insertItems } from "./inbox-items";
import { deleteRefusals, insertRefusals, type RefusalWrites, stillAbsent } from "./refusals";
import { externalHash, type StoredRun } from "./runs";
import type { Idempotency } from "./saved-answers";
import { addSpending, type Spent } from "./spending";
import { insertContextItems, upsertTraces } from "./trace-rows";

export type Commit = {
  before: StoredRun;
  after: State;
  events: Event[];
  bodies: [BodyRef, Buffer][];
  items: ItemChanges;
  jobs: NewJob[];
  /** The queues in which the run's postponed jobs become due. */
  hastened: string[];
  audit: NewAuditRow[];
  /** The job whose work this is. */
  finished: Job | null;
  savedAnswer: (Idempotency & { result: string }) | null;
  refusals: RefusalWrites;
  spent: Spent | null;
};

/** A commit that sets nothing in motion. */
export const NO_FOLLOW_UPS = {
  events: [],
  bodies: [],
  items: { opened: [], closed: null },
  jobs: [],
  hastened: [],
  audit: [],
  finished: null,
  savedAnswer: null,
  refusals: { absent: [], made: [], lifted: [], files: [] },
  spent: null,
} satisfies Omit<Commit, "before" | "after">;

/** Another commit took the saved answer, or raised the shared alarm, first. Any other violation would only come again. */
const RACED_CONSTRAINTS = ["receipts_pkey", "inbox_items_group_key_key"];
const TRACES_AT_ONCE = 5000;

/**
 * Writes a command and everything that follows from it, in one statement and one fsync. Every part reads from
 * `head`, which has a row only if the run is as the command saw it, and its text has not been refused since.
 * Otherwise, or if its saved answer exists already, nothing is written and the answer is null.
 */
export async function commit(db: Writer, change: Commit): Promise<StoredRun | null> {
  db.assertWritable();
  const { before, after, events, bodies, items, jobs, audit, finished, savedAnswer, refusals, spent } =
    change;
  let hash = before.hash;
  const link = (event: Event) => {
    const data = JSON.stringify(event);
    hash = nextLink(hash, data);
    return { sequence: event.sequence, hash, data };
  };
  const eventRows = await inSlices(events, MOST_EVENTS_IN_ROW, (slice) => rowsOf(slice.map(link)));
  const traces = changedIn(before.state.traces, after.traces);
  const contexts = changedIn(before.state.contexts, after.contexts);
  const sources = sourcesOf(change);
  const fileChanges = [...fileChangesIn(after.run.project_id, events, bodies), ...refusals.files];

  const sql = new Sql();
  const head = writeHead(sql, before, after, hash, stillAbsent(sql, refusals.absent));
  const parts = [
    events.length > 0 && insertEvents(sql, eventRows.flat()),
    bodies.length > 0 && insertBodies(sql, bodies),
    ...(await inSlices(traces, TRACES_AT_ONCE, (slice) => upsertTraces(sql, slice))),
    contexts.length > 0 && insertContextItems(sql, contexts),
    ...change.hastened.map(
      (queue) => `${hastenJobsOfRun(sql, after.run.id, queue)} AND EXISTS (SELECT FROM head)`,
    ),
    items.opened.length > 0 && insertItems(sql, after.run, items.opened),
    items.closed && closeItems(sql, items.closed),
    jobs.length > 0 && insertJobs(sql, jobs, ", head"),
    audit.length > 0 && insertAudit(sql, audit),
    finished && `${deleteJob(sql, finished)} AND EXISTS (SELECT FROM head)`,
    savedAnswer && insertSavedAnswer(sql, savedAnswer),
    refusals.made.length > 0 && insertRefusals(sql, refusals.made),
    ...refusals.lifted.map((key) => deleteRefusals(sql, key)),
    sources.length > 0 && insertCopies(sql, sources),
    fileChanges.length > 0 && insertFileChanges(sql, fileChanges),
    spent && addSpending(sql, spent, "FROM head"),
  ].filter(Boolean);
  const steps = [`head AS (${head})`, ...parts.map((part, index) => `part${index} AS (${part})`)];

  try {
    const written = await db.query(sql.statement(`WITH ${steps.join(",\n")} SELECT FROM head`));
    if (written.length === 0) return null;
  } catch (error) {
    if (error instanceof pg.DatabaseError && RACED_CONSTRAINTS.includes(error.constraint ?? "")) return null;
    throw error;
  }
  db.countCommit();
  return { ...before, state: after, hash };
}

/** A stop or a rewind of a large tree is slow to write out. Other calls run between slices. */
async function inSlices<Item, Result>(items: Item[], size: number, work: (slice: Item[]) => Result) {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += size) {
    if (items.length > size) await setImmediate();
    results.push(work(items.slice(start, start + size)));
  }
  return results;
}

function writeHead(
  sql: Sql,
  before: StoredRun,
  { run, plan }: State,
  hash: Buffer,
  conditions: string[],
): string {
  const was = before.state.run;
  const columns: Record<string, string> = {
    sequence: sql.bind(run.sequence, "int"),
    hash: sql.bind(hash, "bytea"),
    status: sql.bind(run.status, "text"),
    waiting_on: sql.bind(waitingOn(run), "text"),
    head: sql.bind(JSON.stringify(run), "text"),
  };
  for (const [name, value] of Object.entries(listColumns(run))) columns[name] = sql.bind(value, "text");
  if (plan !== before.state.plan || was.sequence === 0) columns.plan = sql.bind(packValue(plan), "bytea");
  const id = sql.bind(run.id, "uuid");
  const checkAt = sql.bind(silenceDue(run, null), "timestamptz");

  if (was.sequence > 0) {
    const unmoved = [`id = ${id}`, `sequence = ${sql.bind(was.sequence, "int")}`, ...conditions];
    // After a failover, another history may have reached the same sequence.
    if (run.sequence > was.sequence) unmoved.push(`hash = ${sql.bind(before.hash, "bytea")}`);
    const assignments = Object.entries(columns).map(([name, value]) => `${name} = ${value}`);
    return `UPDATE runs SET ${assignments.join(", ")},
        check_at = CASE WHEN ${checkAt} IS NOT NULL THEN least(check_at, ${checkAt}) END
      WHERE ${unmoved.join(" AND ")} RETURNING id`;
  }
  Object.assign(columns, {
    id,
    check_at: checkAt,
    project_id: sql.bind(run.project_id, "uuid"),
    scope: sql.bind(run.scope, "text"),
    external_hash: sql.bind(run.external_id === null ? null : externalHash(run.external_id), "bytea"),
    generation: sql.bind(run.generation, "int"),
  });
  // The conflict is a second call with the same external_id.
  return `INSERT INTO runs (${Object.keys(columns).join(", ")}) SELECT ${Object.values(columns).join(", ")}
    WHERE ${["true", ...conditions].join(" AND ")} ON CONFLICT DO NOTHING RETURNING id`;
}

export function insertBodies(sql: Sql, bodies: Commit["bodies"]): string {
  const table = sql.table(bodies, {
    hash: ["bytea", ([ref]) => bytes(ref)],
    content: ["bytea", ([, content]) => pack(content)],
  });
  return `INSERT INTO bodies (run_id, hash, content) SELECT head.id, new.* FROM head, ${table} ON CONFLICT DO NOTHING`;
}

function insertSavedAnswer(
  sql: Sql,
  { id, request_hash, result }: NonNullable<Commit["savedAnswer"]>,
): string {
  return `INSERT INTO receipts (id, request_hash, result, run_id)
    SELECT ${sql.bind(id, "bytea")}, ${sql.bind(request_hash, "bytea")}, ${sql.bind(result, "text")}, id FROM head`;
}
