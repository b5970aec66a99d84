import type { Database } from "@/server/db/database";
import type { Delivery } from "@/server/db/generated/client";
import { Sql, storable } from "@/server/db/sql";
import { deleteJob, insertJobs, type Job, type NewJob } from "@/server/engine/jobs/queue";
import type { Delivery as DeliveryView } from "@/server/features/escalation/wire/inbox";

export type NewDelivery = Pick<Delivery, "id" | "alarm_id" | "run_id" | "occasion" | "channel" | "recipient">;
export type DeliveryResult = { state: DeliveryView["state"]; detail: string; retry: NewJob | null };

/** The times are text already where the row was read as JSON. */
export function deliveryView<
  Row extends { created_at: Date | string; next_attempt_at: Date | string | null },
>(row: Row) {
  const { created_at, next_attempt_at } = row;
  return {
    ...row,
    created_at: new Date(created_at).toISOString(),
    next_attempt_at: next_attempt_at && new Date(next_attempt_at).toISOString(),
  };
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

/**
 * The result, the job's end and its retry, in one statement. Only a job that still exists leaves a retry.
 * `moveTo` files the delivery under another `alarm_id`.
 */
export async function endAttempt(
  db: Database,
  job: Job,
  id: string,
  { state, detail, retry }: DeliveryResult,
  moveTo?: string,
) {
  const sql = new Sql();
  const text = `WITH finished AS (${deleteJob(sql, job)} RETURNING true),
    retried AS (${insertJobs(sql, retry ? [retry] : [], ", finished")})
    UPDATE deliveries SET state = ${sql.bind(state, "text")}, detail = ${sql.bind(storable(detail), "text")},
      alarm_id = coalesce(${sql.bind(moveTo ?? null, "text")}, alarm_id),
      next_attempt_at = now() + make_interval(secs => ${sql.bind(retry?.delay_seconds ?? null, "float8")})
    WHERE id = ${sql.bind(id, "text")} AND state IN ('sending', 'retrying')`;
  await db.query(sql.statement(text));
}
