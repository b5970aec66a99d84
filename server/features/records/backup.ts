import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { z } from "zod";
import type { BackupSummary, Progress } from "@/local/operator";
import { VERSION } from "@/local/package-root";
import { sign } from "@/local/sign";
import type { Reader } from "@/server/db/backend";
import { checksumOf, migrationsApplied } from "@/server/db/migrate";
import { readPendingJobs } from "./queries/jobs";
import { ownTables, readTable } from "./queries/tables";
import { seal } from "./sealed-lines";

export const BACKUP = { format: "countersign-backup", version: 1 } as const;

/** The first line. Then each table's name and columns, followed by its rows as arrays; then the pending jobs. */
export const BackupHeader = z.object({
  countersign: z.string(),
  created_at: z.string(),
  migrations: z.array(z.object({ name: z.string(), checksum: z.string() })).min(1),
  secret_check: z.string().nullable(),
});
export type BackupHeader = z.infer<typeof BackupHeader>;

/** The secret stays out of a backup. This tells whether another is the same, and nothing else. */
export const secretCheck = (secret: string | undefined) => (secret ? sign(secret, "backup") : null);

export function emptySummary({ created_at, countersign }: BackupHeader): BackupSummary {
  return { created_at, version: countersign, runs: 0, rows: 0, jobs: 0 };
}

/** `db` is one snapshot. */
export async function writeBackup(db: Reader, secret: string | undefined, to: Writable, progress: Progress) {
  const applied = await migrationsApplied(db);
  if (applied.length === 0) throw new Error("The database holds none of Countersign's data.");
  const header: BackupHeader = {
    countersign: VERSION,
    created_at: new Date().toISOString(),
    migrations: applied.map((migration) => ({ name: migration.name, checksum: checksumOf(migration) })),
    secret_check: secretCheck(secret),
  };
  const summary = emptySummary(header);

  async function* lines() {
    yield JSON.stringify({ ...BACKUP, ...header });
    for (const table of await ownTables(db)) {
      yield JSON.stringify({ table: table.name, columns: table.columns.map(({ name }) => name) });
      for await (const rows of readTable(db, table)) {
        yield rows.map((row) => JSON.stringify(row)).join("\n");
        summary.rows += rows.length;
        if (table.name === "runs") summary.runs += rows.length;
        progress({ what: "rows written", done: summary.rows });
      }
    }
    for await (const job of readPendingJobs(db)) {
      yield JSON.stringify({ job });
      summary.jobs++;
    }
  }
  await pipeline(seal(lines()), createGzip({ level: 3 }), to);
  return summary;
}
