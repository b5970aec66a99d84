import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import type { DataFolder } from "@/local/data-folder";
import type { Backend, Reader, Statement } from "./backend";
import { FairQueue } from "./fair-queue";
import { PrismaClient } from "./generated/client";
import { migrate } from "./migrate";
import { DEADLINE_MS } from "./pool";
import { connectToServer } from "./postgres-server";
import { makePrivateFolder } from "./private-folder";

export interface Database extends Backend, Reader {
  prisma: PrismaClient;
  fairQueue: FairQueue;
}

export type Writer = Pick<Database, "query" | "assertWritable" | "countCommit">;

export interface DatabaseOptions {
  url: string | undefined;
  folder: DataFolder;
  /** How long a query or a transaction may take. */
  deadlineMs?: number;
}

/** The database is migrated when this resolves. */
export async function openDatabase(options: DatabaseOptions): Promise<Database> {
  const db = await openUnmigrated(options);
  try {
    await db.withStartupLock(() => migrate(db.pool));
    return db;
  } catch (error) {
    await db.close();
    throw error;
  }
}

/** For the operator's commands, which must not upgrade a database under a running server or before its backup. */
export async function openUnmigrated(options: DatabaseOptions): Promise<Database> {
  const backend = await openBackend(options);
  const prisma = new PrismaClient({ adapter: new PrismaPg(backend.pool) });
  let closing: Promise<void> | undefined;
  return {
    ...backend,
    prisma,
    query: (statement) => query(backend.pool, statement),
    fairQueue: new FairQueue(backend.pool),
    close: () => (closing ??= prisma.$disconnect().finally(backend.close)),
  };
}

async function openBackend({ url, folder, deadlineMs = DEADLINE_MS }: DatabaseOptions): Promise<Backend> {
  makePrivateFolder(folder);
  if (url) return connectToServer(url, deadlineMs);
  if (process.platform === "win32") {
    throw new Error(
      "The embedded database needs Linux or macOS. Run Countersign in WSL, or set DATABASE_URL.",
    );
  }
  // Loaded on demand, so that a deployment on a PostgreSQL server needs no native add-on.
  const { startEmbedded } = await import("./embedded/backend");
  return startEmbedded(folder, deadlineMs);
}

/** Unlike `pool.query`, this keeps the connection and its prepared statements after a refused statement. */
async function query<Row>(pool: pg.Pool, statement: Statement): Promise<Row[]> {
  const client = await pool.connect();
  let broken = false;
  try {
    return (await client.query(statement)).rows;
  } catch (error) {
    broken = !(error instanceof pg.DatabaseError && error.severity === "ERROR");
    throw error;
  } finally {
    client.release(broken);
  }
}
