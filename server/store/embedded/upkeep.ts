import { statfsSync } from "node:fs";
import type pg from "pg";
import { log } from "@/server/log";
import { Refusal } from "@/server/protocol/refusal";
import { withoutDeadline } from "@/server/store/pool";

export const COMMITS_BETWEEN_UPKEEP = 10_000;
export const UPKEEP_INTERVAL_MS = 5 * 60_000;
export const DISK_FLOOR_MB = 200;
const DISK_READING_LASTS_MS = 500;

/** PGlite has no background processes, so nothing else vacuums it or lets it reuse its write-ahead log. */
export function startUpkeep(pool: pg.Pool) {
  let commits = 0;
  let running: Promise<unknown> | undefined;

  function run() {
    commits = 0;
    running ??= withoutDeadline(pool, async (client) => {
      await client.query("VACUUM (ANALYZE)");
      await client.query("CHECKPOINT");
    })
      .catch((error: Error) => log.error({ cause: error.message }, "The database's upkeep failed"))
      .finally(() => {
        running = undefined;
      });
  }

  const timer = setInterval(run, UPKEEP_INTERVAL_MS).unref();
  return {
    countCommit() {
      if (++commits >= COMMITS_BETWEEN_UPKEEP) run();
    },
    async stop() {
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
    throw new Refusal(
      "unavailable",
      `The server's disk has ${freeMb} MB free, and it writes nothing below ${floorMb} MB. Free some space, then try again.`,
    );
  };
}
