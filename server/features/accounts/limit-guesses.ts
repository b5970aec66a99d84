import type { Database } from "@/server/db/database";
import { prepared } from "@/server/db/sql";
import type { App } from "@/server/engine/app";
import { withLock } from "@/server/engine/lock";
import { sign } from "@/server/engine/secrets";
import { RequestError } from "@/server/protocol/request-error";
import { plural } from "@/server/protocol/text";

const WINDOW_MINUTES = 15;
/** One address is stopped well before the account is, so it alone cannot lock the owner out. */
export const MOST_FAILURES = { accountFromAddress: 10, account: 30, address: 50 };

export type Guess = { email: string; address: string };

export class TooManyGuesses extends RequestError {
  constructor(readonly seconds: number) {
    super(
      "rate_limited",
      `Too many wrong passwords. Try again in ${plural(Math.ceil(seconds / 60), "minute")}.`,
    );
  }
}

function subjectsOf(app: App, guess: Guess) {
  const account = `account ${sign(app.secret, "sign-in failures", guess.email)}`;
  const address = `address ${guess.address}`;
  return { account, address, accountFromAddress: `${account} ${address}` };
}

export async function forgiveAccount(app: App, email: string): Promise<void> {
  const { account } = subjectsOf(app, { email, address: "" });
  await app.db.prisma.signInFailure.deleteMany({ where: { subject: { startsWith: account } } });
}

/**
 * Runs `check` unless there have been too many failures, and counts a falsy result as one more. Guesses run one
 * at a time, so that a burst cannot pass the limit before its first failure is counted, and no success is refused.
 */
export function limitGuesses<Result>(app: App, guess: Guess, check: () => Promise<Result>): Promise<Result> {
  const subjects = subjectsOf(app, guess);
  const kinds = Object.keys(subjects) as (keyof typeof subjects)[];
  const most = new Map(kinds.map((kind) => [subjects[kind], MOST_FAILURES[kind]]));

  async function tryOnce() {
    const failures = await loadFailures(app.db, [...most.keys()]);
    const reached = failures.filter(({ subject, count }) => count >= (most.get(subject) ?? 0));
    if (reached.length > 0)
      throw new TooManyGuesses(Math.ceil(Math.max(...reached.map((one) => one.seconds_left))));
    const result = await check();
    if (!result) await countFailure(app.db, [...most.keys()]);
    else if (failures.length > 0)
      await app.db.prisma.signInFailure.deleteMany({ where: { subject: subjects.accountFromAddress } });
    return result;
  }
  return withLock(subjects.address, () => withLock(subjects.account, tryOnce));
}

function loadFailures(db: Database, subjects: string[]) {
  const text = `SELECT subject, count, extract(epoch FROM until - now())::float8 AS seconds_left
    FROM sign_in_failures WHERE subject = ANY($1::text[]) AND until > now()`;
  return db.query<{ subject: string; count: number; seconds_left: number }>(prepared(text, [subjects]));
}

/** A count lasts one window from its first failure. */
async function countFailure(db: Database, subjects: string[]): Promise<void> {
  await db.query(prepared("DELETE FROM sign_in_failures WHERE until <= now()", []));
  const text = `INSERT INTO sign_in_failures (subject, count, until)
    SELECT subject, 1, now() + make_interval(mins => $2) FROM unnest($1::text[]) AS subject ORDER BY subject
    ON CONFLICT (subject) DO UPDATE SET count = sign_in_failures.count + 1`;
  await db.query(prepared(text, [subjects, WINDOW_MINUTES]));
}
