import type { Prisma } from "./generated/client";

export type Transaction = Prisma.TransactionClient;

/** One change to a project's people or settings runs at a time, so two admins cannot remove each other. */
export async function lockProject(tx: Transaction, id: string): Promise<void> {
  await tx.$executeRaw`SELECT FROM projects WHERE id = ${id}::uuid FOR NO KEY UPDATE`;
}

/** This also holds back a new session, whose foreign key needs the row, until a change of password is done. */
export async function lockUser(tx: Transaction, id: string): Promise<void> {
  await tx.$executeRaw`SELECT FROM users WHERE id = ${id} FOR UPDATE`;
}
