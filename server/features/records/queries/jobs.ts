import type { Reader } from "@/server/db/backend";
import { Sql } from "@/server/db/sql";
import { insertJobs, type Job, type NewJob } from "@/server/engine/jobs/queue";

/** A job in our own terms, so that a backup does not depend on the queue's version. */
export type PendingJob = Job & { due: string };

/** Inside a transaction. A job that is running counts as pending. */
export async function* readPendingJobs(db: Reader): AsyncGenerator<PendingJob> {
  const installed = await db.query({ text: "SELECT WHERE to_regclass('pgboss.job') IS NOT NULL" });
  if (installed.length === 0) return;
  await db.query({
    text: `DECLARE jobs NO SCROLL CURSOR FOR
      SELECT id, name, data, group_id AS project_id, to_json(start_after) AS due
      FROM pgboss.job WHERE state <= 'active' ORDER BY created_on`,
  });
  for (;;) {
    const jobs = await db.query<PendingJob>({ text: "FETCH 2000 FROM jobs" });
    if (jobs.length === 0) return;
    yield* jobs;
  }
}

export async function insertPendingJobs(db: Reader, jobs: PendingJob[]): Promise<void> {
  const sql = new Sql();
  const waiting = jobs.map(
    ({ due, ...job }): NewJob => ({
      ...job,
      claimed: false,
      delay_seconds: Math.max((Date.parse(due) - Date.now()) / 1000, 0),
    }),
  );
  await db.query(sql.statement(insertJobs(sql, waiting)));
}
