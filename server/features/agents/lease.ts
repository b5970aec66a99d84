import type { Database } from "@/server/db/database";
import { prepared, Sql } from "@/server/db/sql";
import { deleteJob, insertJobs, type Job, type NewJob } from "@/server/engine/jobs/queue";
import type { AgentJob } from "./agent-jobs";

/** One job's sole right to take a step on a trace. It lasts until that job ends, through any crash. */
export type Lease = { job: Job<AgentJob>; fence: number };

/** Null if the run is gone, or another job has the lease. That job is then flagged to take one more step. */
export async function takeLease(
  db: Database,
  job: Job<AgentJob>,
): Promise<(Lease & { memory: string }) | null> {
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

function updateLease(sql: Sql, { job, fence }: Lease, memory: object, more = ""): string {
  return `UPDATE agent_desks SET memory = ${sql.bind(JSON.stringify(memory), "text")} ${more}
    WHERE run_id = ${sql.bind(job.data.run_id, "uuid")} AND trace = ${sql.bind(job.data.trace, "int")}
      AND fence = ${sql.bind(fence, "int")} RETURNING woken`;
}

/** False if the lease was lost. */
export async function saveMemory(db: Database, lease: Lease, memory: object): Promise<boolean> {
  const sql = new Sql();
  return (await db.query(sql.statement(updateLease(sql, lease, memory)))).length > 0;
}

/** Ends the job and releases the lease in one statement. `next` is queued if `wanted` or woken; says whether it was. */
export async function releaseLease(
  db: Database,
  lease: Lease,
  memory: object,
  next: NewJob,
  wanted: boolean,
) {
  const sql = new Sql();
  const text = `WITH desk AS (${updateLease(sql, lease, memory, ", job = NULL")}),
    again AS (SELECT FROM desk WHERE woken OR ${sql.bind(wanted, "boolean")}),
    queued AS (${insertJobs(sql, [next], ", again")}),
    ended AS (${deleteJob(sql, lease.job)} AND EXISTS (SELECT FROM desk))
    SELECT FROM again`;
  return (await db.query(sql.statement(text))).length > 0;
}
