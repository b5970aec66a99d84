import { existsSync } from "node:fs";
import pRetry from "p-retry";
import type { DataFolder } from "@/local/data-folder";
import { FolderInUse } from "@/server/db/backend";
import { type DatabaseOptions, openUnmigrated, type Writer } from "@/server/db/database";
import { diskGuard } from "@/server/db/embedded/upkeep";
import { migrationsApplied, readMigrations } from "@/server/db/migrate";
import { type Change, Changes } from "@/server/engine/changes";
import { connectToOwner } from "./socket";

/** The database, one statement at a time, whether or not a server is using it. */
export type LiveAccess = Writer & {
  /** Tells running servers that a run's rows were written by another process. */
  announce(change: Change): Promise<void>;
  close(): Promise<void>;
};

const PATIENCE = { retries: 40, factor: 1, minTimeout: 250 };

export function requireData({ url, folder }: DatabaseOptions): void {
  if (url || existsSync(folder.database)) return;
  throw new Error(
    `There is no database in ${folder.root}. Run this on the server's machine, with its COUNTERSIGN_DATA or DATABASE_URL.`,
  );
}

async function directly(place: DatabaseOptions): Promise<LiveAccess> {
  const db = await openUnmigrated(place);
  return {
    ...db,
    async announce(change) {
      const changes = new Changes(db);
      changes.publishRewritten(change);
      await changes.flush();
    },
  };
}

export async function throughOwner(folder: DataFolder): Promise<LiveAccess> {
  const { ask, close } = connectToOwner(folder);
  await ask({ statement: { text: "SELECT" } }).catch((error) => {
    close();
    throw new FolderInUse(error.message);
  });
  return {
    query: (statement) => ask({ statement }),
    assertWritable: diskGuard(folder.root),
    countCommit() {},
    announce: async (rewritten) => void (await ask({ rewritten })),
    close: async () => close(),
  };
}

/** Opens the database, or else asks its owner, which may be starting or stopping just now. */
export function directlyOrElse<T>(open: () => Promise<T>, askOwner: () => Promise<T>): Promise<T> {
  const attempt = () =>
    open().catch((error) => (error instanceof FolderInUse ? askOwner() : Promise.reject(error)));
  return pRetry(attempt, { ...PATIENCE, shouldRetry: ({ error }) => error instanceof FolderInUse });
}

export async function withLiveAccess<T>(place: DatabaseOptions, work: (db: LiveAccess) => Promise<T>) {
  requireData(place);
  const db = await directlyOrElse(
    () => directly(place),
    () => throughOwner(place.folder),
  );
  try {
    if ((await migrationsApplied(db)).length < readMigrations().length) {
      throw new Error("The database is not set up for this version. Start this version's server once.");
    }
    return await work(db);
  } finally {
    await db.close();
  }
}
