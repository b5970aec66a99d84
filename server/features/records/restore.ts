import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import type { BackupSummary, Progress, Restored } from "@/local/operator";
import type { Reader } from "@/server/db/backend";
import type { DatabaseOptions } from "@/server/db/database";
import { applyMigration, readMigrations, recognise } from "@/server/db/migrate";
import { BACKUP, BackupHeader, emptySummary, secretCheck } from "./backup";
import { Batch } from "./batch";
import { replaceDatabase } from "./operator/restore-target";
import { insertPendingJobs, type PendingJob } from "./queries/jobs";
import { insertRows, ownTables, type Row, settleTable, type Table } from "./queries/tables";
import { BadFile, parseLine, refusingBadFile, requireFormat, unseal } from "./sealed-lines";

const Line = z.union([
  z.object({ table: z.string(), columns: z.array(z.string()) }),
  z.object({
    job: z.object({
      id: z.string(),
      name: z.string(),
      data: z.record(z.string(), z.unknown()),
      project_id: z.string().nullable(),
      due: z.string(),
    }),
  }),
]);

async function openBackup(file: Readable) {
  const lines = unseal(pipeline(file, createGunzip({ chunkSize: 2 ** 20 }), () => {}));
  const first = parseLine((await lines.next()).value ?? "");
  requireFormat(first, BACKUP.format, BACKUP.version, "a Countersign backup");
  const header = BackupHeader.safeParse(first).data;
  if (!header) throw new BadFile("its first line is damaged");
  const migrations = readMigrations();
  const had = recognise("backup", header.migrations, migrations);
  return { header, lines, had, later: migrations.filter((each) => !had.includes(each)) };
}

/** Reads the whole file before anything is touched. Resolves to the number of rows. */
async function checkBackup(file: Readable, progress: Progress): Promise<number> {
  let rows = 0;
  for await (const line of (await openBackup(file)).lines) {
    if (line.startsWith("[")) progress({ what: "rows checked", done: ++rows });
  }
  return rows;
}

function tableFor(known: Table[], line: { table: string; columns: string[] }): Table {
  const table = known.find(({ name }) => name === line.table);
  const columns = line.columns.flatMap((name) => table?.columns.find((column) => column.name === name) ?? []);
  if (table && columns.length === line.columns.length) return { ...table, columns };
  throw new BadFile(`its table ${line.table} is not the one that its migrations make`);
}

async function load(db: Reader, lines: AsyncIterable<string>, summary: BackupSummary, onRows: () => void) {
  const known = await ownTables(db);
  const jobs = new Batch<PendingJob>((batch) => insertPendingJobs(db, batch));
  let current: { table: Table; rows: Batch<Row> } | undefined;
  for await (const text of lines) {
    const value = parseLine(text);
    if (Array.isArray(value) && value.length === current?.table.columns.length) {
      await current.rows.add(value, text.length);
      summary.rows++;
      if (current.table.name === "runs") summary.runs++;
      onRows();
      continue;
    }
    const line = Line.safeParse(value).data;
    if (!line) throw new BadFile("it has a line that is neither a row nor a job");
    await current?.rows.flush();
    if ("job" in line) {
      await jobs.add(line.job as PendingJob, text.length);
      summary.jobs++;
    } else {
      const table = tableFor(known, line);
      current = { table, rows: new Batch((rows) => insertRows(db, table, rows)) };
    }
  }
  await current?.rows.flush();
  await jobs.flush();
  for (const table of known) await settleTable(db, table);
}

/** Builds the schema that the backup had, loads it, then upgrades it as a server would. */
export function restoreBackup(
  place: DatabaseOptions,
  open: () => Readable,
  { replace, secret, queues }: { replace: boolean; secret: string | undefined; queues: string[] },
  progress: Progress,
): Promise<Restored> {
  return refusingBadFile(async () => {
    const total = await checkBackup(open(), progress);
    const { header, lines, had, later } = await openBackup(open());
    const summary = emptySummary(header);
    const write = async (db: Reader) => {
      for (const migration of had) await applyMigration(db, migration);
      await load(db, lines, summary, () => progress({ what: "rows restored", done: summary.rows, total }));
      for (const migration of later) await applyMigration(db, migration);
    };
    const kept = await replaceDatabase(place, replace, { queues, write }).finally(() =>
      lines.return(undefined),
    );
    return { ...summary, kept, same_secret: Boolean(secret) && secretCheck(secret) === header.secret_check };
  });
}
