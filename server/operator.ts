import { pipeline } from "node:stream/promises";
import { readIfPresent } from "@/local/data-folder";
import type { Operator } from "@/local/operator";
import { queuesOf } from "./engine/app";
import type { Env } from "./env";
import { FEATURES } from "./features";
import { writeBackup } from "./features/records/backup";
import { exportRun } from "./features/records/export-run";
import { importRun } from "./features/records/import-run";
import { withLiveAccess } from "./features/records/operator/live-access";
import { withSnapshot } from "./features/records/operator/snapshot";
import { restoreBackup } from "./features/records/restore";
import { verifyRuns } from "./features/records/verify";

export { readEnv } from "./env";

export function createOperator(env: Env): Operator {
  const place = { url: env.DATABASE_URL, folder: env.folder };
  const secret = env.COUNTERSIGN_SECRET ?? readIfPresent(env.folder.secret);
  return {
    verify: (options, progress) => withLiveAccess(place, (db) => verifyRuns(db, options, progress)),
    backup: (to, progress) => withSnapshot(place, progress, (db) => writeBackup(db, secret, to, progress)),
    restore: (open, { replace = false }, progress) =>
      restoreBackup(place, open, { replace, secret, queues: queuesOf(FEATURES) }, progress),
    exportRun: (id, format, to, progress) =>
      withLiveAccess(place, async (db) => pipeline(await exportRun(db, id, format, progress), to)),
    importRun: (from, { project }, progress) =>
      withLiveAccess(place, (db) => importRun(db, from, project, progress)),
  };
}
