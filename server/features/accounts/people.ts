import { hashPassword } from "better-auth/crypto";
import { v7 as uuid } from "uuid";
import type { Transaction } from "@/server/db/locks";
import type { App } from "@/server/engine/app";

export type NewPerson = { name: string; email: string; password: string };

/** better-auth's name for an account that holds a password. */
export const PASSWORD_PROVIDER = "credential";

export async function hasAdmin(app: App): Promise<boolean> {
  return (await app.db.prisma.user.findFirst({ select: { id: true } })) !== null;
}

function passwordAccount(userId: string, hash: string) {
  return { id: uuid(), accountId: userId, providerId: PASSWORD_PROVIDER, password: hash };
}

/** A user who signs in with a password. Hashing is slow, so do this before opening a transaction. */
export async function newUser({ name, email, password }: NewPerson) {
  const id = uuid();
  return {
    id,
    name,
    email: email.toLowerCase(),
    accounts: { create: passwordAccount(id, await hashPassword(password)) },
  };
}

export async function passwordHashOf(tx: Transaction, email: string): Promise<string | null> {
  const account = await tx.account.findFirst({ where: { providerId: PASSWORD_PROVIDER, user: { email } } });
  return account?.password ?? null;
}

/** Ends every session too. Null leaves the account without a password. Lock the user first. */
export async function replacePassword(tx: Transaction, userId: string, hash: string | null): Promise<void> {
  await tx.account.deleteMany({ where: { userId, providerId: PASSWORD_PROVIDER } });
  if (hash) await tx.account.create({ data: { userId, ...passwordAccount(userId, hash) } });
  await tx.session.deleteMany({ where: { userId } });
}
