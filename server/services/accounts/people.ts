import { hashPassword } from "better-auth/crypto";
import { v7 as uuid } from "uuid";
import type { App, Ctx, Person } from "@/server/services/context";
import type { Prisma } from "@/server/store/generated/client";

export type NewPerson = { name: string; email: string; password: string };

export async function hasAdmin(app: App): Promise<boolean> {
  return (await app.db.prisma.user.findFirst({ select: { id: true } })) !== null;
}

/** A user who signs in with a password. Hashing is slow, so do this before opening a transaction. */
export async function newUser({ name, email, password }: NewPerson): Promise<Prisma.UserCreateInput> {
  const id = uuid();
  const account = {
    id: uuid(),
    accountId: id,
    providerId: "credential",
    password: await hashPassword(password),
  };
  return { id, name, email: email.toLowerCase(), accounts: { create: account } };
}

export async function describeSelf({ app, caller: { id, name, email, roles } }: Ctx<Person>) {
  const projects = await Promise.all(
    [...roles].map(async ([id, role]) => ({ id, role, name: (await app.access.project(id)).name })),
  );
  return { id, name, email, projects };
}
