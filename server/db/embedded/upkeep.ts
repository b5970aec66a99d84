import { statfsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import type { DataFolder } from "@/local/data-folder";
import { lockIfFree } from "@/local/file-lock";
import { liftDeadline } from "@/server/db/pool";
import { log } from "@/server/log";
import { RequestError } from "@/server/protocol/request-error";

export const COMMITS_BETWEEN_UPKEEP = 10_000;
const COMMITS_BETWEEN_REPLANNING = 500;
export const UPKEEP_INTERVAL_MS = 5 * 60_000;
export const DISK_FLOOR_MB = 200;
const DISK_READING_LASTS_MS = 500;

const TABLES = `
  SELECT oid::regclass::text AS name FROM pg_class
  WHERE relkind = 'r' AND relnamespace <> 'information_schema'::regnamespace`;

const lockUpkeep = ({ root }: DataFolder) => lockIfFree(join(root, "upkeep.lock"));

/** Keeps checkpoints and vacuums away while the database's files are copied. Resolves to the way to let go. */
export async function holdUpkeep(folder: DataFolder): Promise<() => void> {
  for (;;) {
    const release = lockUpkeep(folder);
    if (release) return release;
    await sleep(100);
  }
}

/** PGlite has no background processes, so nothing else vacuums it or lets it reuse its write-ahead log. */
export function startUpkeep(pool: pg.Pool, folder: DataFolder) {
  let commits = 0;
  let running: Promise<unknown> | undefined;
  let stopped = false;
  const report = (error: Error) => log.error({ err: error }, "The database's upkeep failed");

  /** A table at a time, so that waiting requests get the connection in between. */
  async function vacuumAndCheckpoint() {
    const { rows: tables } = await pool.query<{ name: string }>(TABLES);
    for (const sql of [...tables.map(({ name }) => `VACUUM (ANALYZE) ${name}`), "CHECKPOINT"]) {
      if (stopped) return;
      const client = await pool.connect();
      liftDeadline(client);
      // A failure, as on a full disk, must not keep the checkpoint from freeing space.
      await client.query(sql).catch(report);
      client.release();
    }
  }

  async function unlessHeld() {
    const release = lockUpkeep(folder);
    if (release) await vacuumAndCheckpoint().finally(release);
  }

  function run() {
    commits = 0;
    running ??= unlessHeld()
      .catch(report)
      .finally(() => {
        running = undefined;
      });
  }

  const timer = setInterval(run, UPKEEP_INTERVAL_MS).unref();
  return {
    countCommit() {
      if (++commits >= COMMITS_BETWEEN_UPKEEP) run();
      // A prepared statement that was planned on a tiny table goes on scanning it as it grows.
      else if (commits % COMMITS_BETWEEN_REPLANNING === 0) pool.query("DISCARD PLANS").catch(report);
    },
    async stop() {
      stopped = true;
      clearInterval(timer);
      await running;
    },
  };
}

/** Stops new work while there is still room to checkpoint and to recover. */
export function diskGuard(folder: string, floorMb = DISK_FLOOR_MB): () => void {
  let freeMb = 0;
  let readAt = Number.NEGATIVE_INFINITY;
  return () => {
    if (performance.now() - readAt > DISK_READING_LASTS_MS) {
      const { bavail, bsize } = statfsSync(folder);
      freeMb = Math.floor((bavail * bsize) / 2 ** 20);
      readAt = performance.now();
    }
    if (freeMb >= floorMb) return;
    throw new RequestError(
      "unavailable",
      `The server's disk has ${freeMb} MB free, and it writes nothing below ${floorMb} MB. Free some space, then try again.`,
    );
  };
}
