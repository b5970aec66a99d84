import type { Database } from "@/server/db/database";
import type { Delivery, Prisma } from "@/server/db/generated/client";
import { Sql, storable } from "@/server/db/sql";
import { deleteJob, insertJobs, type Job, type NewJob } from "@/server/engine/jobs/queue";
import type { Delivery as DeliveryView } from "@/server/features/escalation/wire/inbox";

type NewDelivery = Pick<Delivery, "id" | "alarm_id" | "run_id" | "occasion" | "channel" | "recipient">;
export type DeliveryResult = { state: DeliveryView["state"]; detail: string; retry: NewJob | null };

export async function enqueue(tx: Prisma.TransactionClient, jobs: NewJob[]): Promise<void> {
  if (jobs.length === 0) return;
  const sql = new Sql();
  await tx.$executeRawUnsafe(insertJobs(sql, jobs), ...sql.values);
}

/** Counts an attempt. Undefined where the delivery is over already, as when its job runs twice. */
export async function beginAttempt(db: Database, delivery: NewDelivery): Promise<Delivery | undefined> {
  const { id, alarm_id, run_id, occasion, channel, recipient } = delivery;
  const [begun] = await db.query<Delivery>({
    text: `INSERT INTO deliveries (id, alarm_id, run_id, occasion, channel, recipient, state, attempts, created_at)
      VALUES ($1, $2, $3, $4, $5, $6, 'sending', 1, now())
      ON CONFLICT (id) DO UPDATE SET state = 'sending', attempts = deliveries.attempts + 1, next_attempt_at = NULL
      WHERE deliveries.state IN ('sending', 'retrying') RETURNING *`,
    values: [id, alarm_id, run_id, occasion, channel, recipient],
  });
  return begun;
}

/** The result, the job's end and its retry, in one statement. Only a job that still exists leaves a retry. */
export async function endAttempt(
  db: Database,
  job: Job,
  id: string,
  { state, detail, retry }: DeliveryResult,
) {
  const sql = new Sql();
  const text = `WITH finished AS (${deleteJob(sql, job)} RETURNING true),
    retried AS (${insertJobs(sql, retry ? [retry] : [], ", finished")})
    UPDATE deliveries SET state = ${sql.bind(state, "text")}, detail = ${sql.bind(storable(detail), "text")},
      next_attempt_at = now() + make_interval(secs => ${sql.bind(retry?.delay_seconds ?? null, "float8")})
    WHERE id = ${sql.bind(id, "text")} AND state IN ('sending', 'retrying')`;
  await db.query(sql.statement(text));
}
