import type { ContextItem, Trace } from "@/server/protocol/trace/state";
import type { Database } from "./database";
import { deleteJob, insertJobs, type Job, type NewJob } from "./queue";
import { prepared, Sql } from "./sql";

/** A step on one trace, or with null on each that has a move. `outages` counts those that it comes after. */
export type AgentJob = { run_id: string; trace: number | null; outages: number };

/** One job's sole right to take a step on a trace. It lasts until that job ends, through any crash. */
export type Desk = { job: Job<"agent">; fence: number };

/** Null where another job has the desk, which is then told to look again before it rests, or the run is gone. */
export async function takeDesk(db: Database, job: Job<"agent">): Promise<(Desk & { memory: string }) | null> {
  db.assertWritable();
  const text = `INSERT INTO agent_desks AS desk (run_id, trace, job, fence, woken, memory)
    SELECT id, $2::int, $3::uuid, 1, false, '{}' FROM runs WHERE id = $1::uuid
    ON CONFLICT (run_id, trace) DO UPDATE SET
      job = coalesce(desk.job, excluded.job),
      woken = coalesce(desk.job <> excluded.job, false),
      fence = desk.fence + coalesce(desk.job = excluded.job, true)::int
    RETURNING fence, CASE WHEN NOT woken THEN memory END AS memory`;
  const [row] = await db.query<{ fence: number; memory: string | null }>(
    prepared(text, [job.data.run_id, job.data.trace, job.id]),
  );
  return row?.memory ? { job, fence: row.fence, memory: row.memory } : null;
}

function updateDesk(sql: Sql, { job, fence }: Desk, memory: object, more = ""): string {
  return `UPDATE agent_desks SET memory = ${sql.bind(JSON.stringify(memory), "text")} ${more}
    WHERE run_id = ${sql.bind(job.data.run_id, "uuid")} AND trace = ${sql.bind(job.data.trace, "int")}
      AND fence = ${sql.bind(fence, "int")} RETURNING woken`;
}

/** False if the desk was lost. */
export async function saveMemory(db: Database, desk: Desk, memory: object): Promise<boolean> {
  const sql = new Sql();
  return (await db.query(sql.statement(updateDesk(sql, desk, memory)))).length > 0;
}

/** Ends the job and frees the desk in one statement. `next` is queued if `wanted` or woken; says whether it was. */
export async function leaveDesk(db: Database, desk: Desk, memory: object, next: NewJob, wanted: boolean) {
  const sql = new Sql();
  const text = `WITH desk AS (${updateDesk(sql, desk, memory, ", job = NULL")}),
    again AS (SELECT FROM desk WHERE woken OR ${sql.bind(wanted, "boolean")}),
    queued AS (${insertJobs(sql, [next], ", again")}),
    ended AS (${deleteJob(sql, desk.job)} AND EXISTS (SELECT FROM desk))
    SELECT FROM again`;
  return (await db.query(sql.statement(text))).length > 0;
}

/** A run's context items of one kind, newest first, each with the trace that stored it. */
export async function contextOfKind(
  db: Database,
  runId: string,
  kind: string,
  { before, limit }: { before: number; limit: number },
): Promise<{ item: ContextItem; trace: Trace }[]> {
  // A record may hold an escaped NUL, which no JSON type takes. Inside its strings every quote is escaped.
  const text = `SELECT item.record AS item, traces.record AS trace FROM (
      SELECT trace, record, substr(ref_id, 5)::int AS sequence FROM context_items
      WHERE run_id = $1 AND strpos(record, $2) > 0 AND substr(ref_id, 5)::int < $3
      ORDER BY sequence DESC LIMIT $4
    ) AS item JOIN traces ON traces.run_id = $1 AND traces.number = item.trace ORDER BY sequence DESC`;
  const rows = await db.query<{ item: string; trace: string }>(
    prepared(text, [runId, `"kind":${JSON.stringify(kind)}`, before, limit]),
  );
  return rows.map(({ item, trace }) => ({ item: JSON.parse(item), trace: JSON.parse(trace) }));
}
