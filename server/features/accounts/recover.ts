import { hashPassword } from "better-auth/crypto";
import { RECOVERY_MINUTES, recoveryClaim, recoveryToken } from "@/local/recovery-token";
import { lockUser, type Transaction } from "@/server/db/locks";
import type { App } from "@/server/engine/app";
import type { Caller } from "@/server/engine/calls/caller";
import { isSameSecret } from "@/server/engine/secrets";
import { recordForAccount } from "@/server/features/team/audit-log";
import { revokePersonalKeys } from "@/server/features/team/personal-keys";
import { sha256 } from "@/server/protocol/digest";
import { forbid, RequestError } from "@/server/protocol/request-error";
import { forgiveAccount } from "./limit-guesses";
import { replacePassword } from "./people";

export type PublicCtx = { app: App; caller: Caller | null };

const OPERATOR = { id: null, name: "The server's operator" };
const LIFE_MS = RECOVERY_MINUTES * 60_000;

function spent(): RequestError {
  return new RequestError(
    "forbidden",
    "This link is not valid, has expired or has been used. Run `countersign recover` again, with the server's own settings.",
  );
}

async function accountToRecover({ app, caller }: PublicCtx, token: string) {
  if (caller && caller.kind !== "person") forbid("An agent cannot recover an account.");
  const claim = recoveryClaim(token);
  const signed = claim && isSameSecret(token, recoveryToken(app.secret, claim.email, claim.issuedAt));
  if (!signed || Math.abs(Date.now() - claim.issuedAt) > LIFE_MS) throw spent();
  const user = await app.db.prisma.user.findUnique({ where: { email: claim.email } });
  if (!user) throw new RequestError("not_found", `No account has the address ${claim.email}.`);
  return user;
}

const stepId = (step: "started" | "used", token: string) => `recovery ${step} ${sha256(token)}`;

/** True the first time only. The record of its use is kept longer than the link works, even if the clocks differ. */
async function note(tx: Transaction, id: string): Promise<boolean> {
  const data = { id, identifier: id, value: "", expiresAt: new Date(Date.now() + 2 * LIFE_MS) };
  return (await tx.verification.createMany({ data, skipDuplicates: true })).count === 1;
}

/** The command calls this before it prints a link, so a link that is never used is in the audit log too. */
export async function startRecovery(visit: PublicCtx, token: string) {
  const { id, email } = await accountToRecover(visit, token);
  await visit.app.db.prisma.$transaction(async (tx) => {
    if (await tx.verification.findUnique({ where: { id: stepId("used", token) } })) throw spent();
    if (!(await note(tx, stepId("started", token)))) return;
    await recordForAccount(tx, id, "recovery_started", `made a recovery link for ${email}`, OPERATOR);
  });
  return { email };
}

/** The new password becomes the only way into the account. Its roles stay as they are. */
export async function recoverAccount(
  visit: PublicCtx,
  { token, password }: { token: string; password: string },
) {
  const { app } = visit;
  const { id, email } = await accountToRecover(visit, token);
  const hash = await hashPassword(password);
  await app.db.prisma.$transaction(async (tx) => {
    await lockUser(tx, id);
    if (!(await note(tx, stepId("used", token)))) throw spent();
    await revokePersonalKeys(tx, { person_id: id }, OPERATOR, "whose account was recovered");
    await tx.account.deleteMany({ where: { userId: id } });
    await replacePassword(tx, id, hash);
    await tx.user.update({ where: { id }, data: { emailVerified: true } });
    await recordForAccount(tx, id, "account_recovered", `let ${email} set a new password`, OPERATOR);
  });
  app.changes.signal("access");
  await forgiveAccount(app, email);
  return { email };
}
