import type { App } from "@/server/engine/app";
import { withLock } from "@/server/engine/lock";
import { sign } from "@/server/engine/secrets";
import { countTry, requireTriesLeft } from "./limit-tries";

/** One address is stopped well before the account is, so it alone cannot lock the owner out. */
export const MOST_FAILURES = { accountFromAddress: 10, account: 30, address: 50 };

export type Guess = { email: string; address: string };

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
    const hasFailed = await requireTriesLeft(app.db, "wrong passwords", most);
    const result = await check();
    if (!result) await countTry(app.db, [...most.keys()]);
    else if (hasFailed)
      await app.db.prisma.signInFailure.deleteMany({ where: { subject: subjects.accountFromAddress } });
    return result;
  }
  return withLock(subjects.address, () => withLock(subjects.account, tryOnce));
}
