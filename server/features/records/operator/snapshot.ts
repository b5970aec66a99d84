import { constants, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { dataFolder } from "@/local/data-folder";
import type { Progress } from "@/local/operator";
import type { Reader } from "@/server/db/backend";
import { type Database, type DatabaseOptions, openUnmigrated } from "@/server/db/database";
import { DISK_FLOOR_MB, diskGuard, holdUpkeep } from "@/server/db/embedded/upkeep";
import { inOneTransaction } from "@/server/db/pool";
import { directlyOrElse, requireData, throughOwner } from "./live-access";

const CONTROL = "global/pg_control";
const LOG = "pg_wal";
const TRIES = 5;

/** `work` sees the whole database as of one moment, and holds up no server however long it takes. */
export async function withSnapshot<T>(
  place: DatabaseOptions,
  progress: Progress,
  work: (db: Reader) => Promise<T>,
): Promise<T> {
  requireData(place);
  const db = await directlyOrElse(
    () => openUnmigrated(place),
    () => openCopy(place, progress),
  );
  return inOneTransaction(db.pool, "ISOLATION LEVEL REPEATABLE READ READ ONLY", work).finally(db.close);
}

/**
 * A transaction would hold the embedded database's only connection, so its files are copied and the copy is
 * opened instead. That copy is what a crash would have left, and recovers in the same way.
 */
async function openCopy({ folder }: DatabaseOptions, progress: Progress): Promise<Database> {
  const copy = dataFolder({ COUNTERSIGN_DATA: join(folder.root, "backup-in-progress") });
  const release = await holdUpkeep(folder);
  const discard = () => {
    rmSync(copy.root, { recursive: true, force: true });
    release();
    process.off("exit", discard);
  };
  process.once("exit", discard);
  try {
    const owner = await throughOwner(folder);
    // It leaves the copy less of the log to replay.
    await owner.query({ text: "CHECKPOINT" }).finally(owner.close);
    for (let tries = 1; !copyBetweenCheckpoints(folder.database, copy.database, progress); tries++) {
      if (tries === TRIES) throw new Error("The database changes too fast to copy. Try at a quieter time.");
    }
    const db = await openUnmigrated({ url: undefined, folder: copy });
    return { ...db, close: () => db.close().finally(discard) };
  } catch (error) {
    discard();
    throw error;
  }
}

/**
 * The control file, then the data, then the log, which so covers every change made meanwhile. False if a
 * checkpoint came between, because that may have recycled log that the copy needs.
 */
function copyBetweenCheckpoints(from: string, to: string, progress: Progress): boolean {
  const sizeOf = (name: string) => statSync(join(from, name), { throwIfNoEntry: false })?.size ?? 0;
  const listed = () => readdirSync(from, { recursive: true, encoding: "utf8" });
  const control = readFileSync(join(from, CONTROL));
  rmSync(dirname(to), { recursive: true, force: true });
  mkdirSync(to, { recursive: true, mode: 0o700 });

  const total = Math.ceil(listed().reduce((sum, name) => sum + sizeOf(name), 0) / 2 ** 20);
  try {
    diskGuard(to, total + 2 * DISK_FLOOR_MB)();
  } catch {
    throw new Error(
      `A backup beside a running server needs ${total + 2 * DISK_FLOOR_MB} MB free in the data folder. Free some space, or stop the server first.`,
    );
  }
  let bytes = 0;
  for (const isLog of [false, true]) {
    for (const name of listed()
      .filter((each) => each.startsWith(LOG) === isLog)
      .sort()) {
      copyEntry(join(from, name), join(to, name));
      bytes += sizeOf(name);
      progress({ what: "MB copied", done: Math.floor(bytes / 2 ** 20), total });
    }
  }
  return control.equals(readFileSync(join(from, CONTROL)));
}

function copyEntry(from: string, to: string): void {
  try {
    if (statSync(from).isDirectory()) mkdirSync(to);
    else copyFileSync(from, to, constants.COPYFILE_FICLONE);
  } catch (error) {
    // Temporary files come and go.
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
}
