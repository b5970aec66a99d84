import { Refusal } from "@/server/protocol/refusal";
import { plural } from "@/server/protocol/text";
import type { App } from "@/server/services/context";
import { takeTurn } from "@/server/services/take-turns";
import { countFailure, loadFailures } from "@/server/store/sign-in-failures";
import { sign } from "./secrets";

const WINDOW_MINUTES = 15;
/** One address is stopped well before the account is, so it alone cannot lock the owner out. */
export const MOST_FAILURES = { accountFromAddress: 10, account: 30, address: 50 };

export type Guess = { email: string; address: string };

export class TooManyGuesses extends Refusal {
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
 * Runs `check` unless there have been too many failures, and counts a falsy result as one more. Guesses take
 * turns, so that a burst cannot pass the limit before its first failure is counted, and no success is refused.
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
    if (!result) await countFailure(app.db, [...most.keys()], WINDOW_MINUTES);
    else if (failures.length > 0)
      await app.db.prisma.signInFailure.deleteMany({ where: { subject: subjects.accountFromAddress } });
    return result;
  }
  return takeTurn(subjects.address, () => takeTurn(subjects.account, tryOnce));
}
