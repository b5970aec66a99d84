import { pipeline } from "node:stream/promises";
import { readIfPresent } from "@/local/data-folder";
import type { Operator } from "@/local/operator";
import type { Env } from "./env";
import { writeBackup } from "./services/records/backup";
import { exportRun } from "./services/records/export-run";
import { importRun } from "./services/records/import-run";
import { restoreBackup } from "./services/records/restore";
import { verifyRuns } from "./services/records/verify";
import { withLiveAccess } from "./store/operator/live-access";
import { withSnapshot } from "./store/operator/snapshot";

export { readEnv } from "./env";

export function createOperator(env: Env): Operator {
  const place = { url: env.DATABASE_URL, folder: env.folder };
  const secret = env.COUNTERSIGN_SECRET ?? readIfPresent(env.folder.secret);
  return {
    verify: (options, progress) => withLiveAccess(place, (db) => verifyRuns(db, options, progress)),
    backup: (to, progress) => withSnapshot(place, progress, (db) => writeBackup(db, secret, to, progress)),
    restore: (open, { replace = false }, progress) =>
      restoreBackup(place, open, { replace, secret }, progress),
    exportRun: (id, format, to, progress) =>
      withLiveAccess(place, async (db) => pipeline(await exportRun(db, id, format, progress), to)),
    importRun: (from, { project }, progress) =>
      withLiveAccess(place, (db) => importRun(db, from, project, progress)),
  };
}
