import type { Database } from "./database";
import { prepared } from "./sql";

export function loadFailures(db: Database, subjects: string[]) {
  const text = `SELECT subject, count, extract(epoch FROM until - now())::float8 AS seconds_left
    FROM sign_in_failures WHERE subject = ANY($1::text[]) AND until > now()`;
  return db.query<{ subject: string; count: number; seconds_left: number }>(prepared(text, [subjects]));
}

/** A count lasts `minutes` from its first failure. */
export async function countFailure(db: Database, subjects: string[], minutes: number): Promise<void> {
  await db.query(prepared("DELETE FROM sign_in_failures WHERE until <= now()", []));
  const text = `INSERT INTO sign_in_failures (subject, count, until)
    SELECT subject, 1, now() + make_interval(mins => $2) FROM unnest($1::text[]) AS subject ORDER BY subject
    ON CONFLICT (subject) DO UPDATE SET count = sign_in_failures.count + 1`;
  await db.query(prepared(text, [subjects, minutes]));
}
