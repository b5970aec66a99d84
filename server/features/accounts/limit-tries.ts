import type { Database } from "@/server/db/database";
import { prepared } from "@/server/db/sql";
import { RequestError } from "@/server/protocol/request-error";
import { plural } from "@/server/protocol/text";

// Counts of what may be tried only so often. They are in the database, so they hold across restarts and replicas.

const WINDOW_MINUTES = 15;

export class TooManyTries extends RequestError {
  constructor(
    what: string,
    readonly seconds: number,
  ) {
    super("rate_limited", `Too many ${what}. Try again in ${plural(Math.ceil(seconds / 60), "minute")}.`);
  }
}

/** `most` has the limit of each subject. False where none of them has a count. */
export async function requireTriesLeft(db: Database, what: string, most: Map<string, number>) {
  const text = `SELECT subject, count, extract(epoch FROM until - now())::float8 AS seconds_left
    FROM sign_in_failures WHERE subject = ANY($1::text[]) AND until > now()`;
  const counts = await db.query<{ subject: string; count: number; seconds_left: number }>(
    prepared(text, [[...most.keys()]]),
  );
  const reached = counts.filter(({ subject, count }) => count >= (most.get(subject) ?? 0));
  if (reached.length > 0)
    throw new TooManyTries(what, Math.ceil(Math.max(...reached.map((one) => one.seconds_left))));
  return counts.length > 0;
}

/** A count lasts one window from its first try. */
export async function countTry(db: Database, subjects: string[]): Promise<void> {
  await db.query(prepared("DELETE FROM sign_in_failures WHERE until <= now()", []));
  const text = `INSERT INTO sign_in_failures (subject, count, until)
    SELECT subject, 1, now() + make_interval(mins => $2) FROM unnest($1::text[]) AS subject ORDER BY subject
    ON CONFLICT (subject) DO UPDATE SET count = sign_in_failures.count + 1`;
  await db.query(prepared(text, [subjects, WINDOW_MINUTES]));
}
