import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dataFolder } from "@/local/data-folder";
import type { Reader } from "@/server/db/backend";
import { type Database, type DatabaseOptions, openUnmigrated } from "@/server/db/database";
import { migrationsApplied } from "@/server/db/migrate";
import { inOneTransaction } from "@/server/db/pool";
import { makePrivateFolder } from "@/server/db/private-folder";
import { Queue } from "@/server/engine/jobs/queue";
import { ownTables } from "@/server/features/records/queries/tables";

/** `queues` must exist before `write` brings their jobs. */
type Fill = { queues: string[]; write(db: Reader): Promise<void> };

const STOP_FIRST = "Stop it, then restore.";
const taken = (where: string) =>
  new Error(
    `${where} holds Countersign's data already. Nothing was changed. To overwrite it, add --replace.`,
  );

/**
 * Has `fill` write into an empty database, which takes the old one's place whole or not at all. Resolves to
 * where the old one is kept, if it is.
 */
export function replaceDatabase(
  place: DatabaseOptions,
  replace: boolean,
  fill: Fill,
): Promise<string | null> {
  return place.url ? onServer(place, replace, fill) : inFolder(place, replace, fill);
}

async function fillWithQueue(db: Database, { queues, write }: Fill): Promise<void> {
  await Queue.install(db, queues);
  await db.withStartupLock(() => inOneTransaction(db.pool, "READ WRITE", write));
}

async function onServer(place: DatabaseOptions, replace: boolean, fill: Fill): Promise<null> {
  const db = await openUnmigrated(place);
  try {
    if ((await db.countServers()) > 0) throw new Error(`A server is using that database. ${STOP_FIRST}`);
    const isOurs = (await migrationsApplied(db)).length > 0;
    if (isOurs && !replace) throw taken("The database at DATABASE_URL");
    const write = async (tx: Reader) => {
      if (isOurs) {
        const names = [...(await ownTables(tx)).map(({ sql }) => sql), "_prisma_migrations"];
        await tx.query({ text: `DROP TABLE ${names.join(", ")}; DELETE FROM pgboss.job` });
      }
      await fill.write(tx);
    };
    await fillWithQueue(db, { ...fill, write });
    return null;
  } finally {
    await db.close();
  }
}

async function inFolder({ folder }: DatabaseOptions, replace: boolean, fill: Fill): Promise<string | null> {
  const { lockFolder } = await import("@/server/db/embedded/backend");
  const { syncPath } = await import("@/server/db/embedded/sync-path");
  makePrivateFolder(folder);
  const unlock = lockFolder(folder, STOP_FIRST);
  const draft = dataFolder({ COUNTERSIGN_DATA: join(folder.root, "restore-in-progress") });
  const discardDraft = () => rmSync(draft.root, { recursive: true, force: true });
  try {
    const kept = existsSync(folder.database) ? `${folder.database}.replaced-${Date.now()}` : null;
    if (kept && !replace) throw taken(folder.root);
    discardDraft();
    const db = await openUnmigrated({ url: undefined, folder: draft });
    await fillWithQueue(db, fill).finally(db.close);
    if (kept) renameSync(folder.database, kept);
    renameSync(draft.database, folder.database);
    syncPath(folder.root);
    return kept;
  } finally {
    discardDraft();
    unlock();
  }
}
