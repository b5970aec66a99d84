import type { Prisma } from "./generated/client";

export type Transaction = Prisma.TransactionClient;

/** Changes to one project's people and settings take turns: two admins cannot both be the one who stays. */
export async function lockProject(tx: Transaction, id: string): Promise<void> {
  await tx.$executeRaw`SELECT FROM projects WHERE id = ${id}::uuid FOR NO KEY UPDATE`;
}

/** This also holds back a new session, whose foreign key needs the row, until a change of password is done. */
export async function lockUser(tx: Transaction, id: string): Promise<void> {
  await tx.$executeRaw`SELECT FROM users WHERE id = ${id} FOR UPDATE`;
}
