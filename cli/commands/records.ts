import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { importBuilt } from "@/cli/built";
import { note, print, printJson } from "@/cli/output/terminal";
import { loginEnded } from "@/client/error";
import { exchange, readJson } from "@/client/http";
import { requireKey } from "@/client/transport";
import { HAS_SERVER } from "@/local/build";
import { connectionWithoutLogin, findConnection } from "@/local/connection";
import { readVariables } from "@/local/data-folder";
import type { BackupSummary, ExportFormat, Operator, RunFinding } from "@/local/operator";
import { ROUTES, requestFor } from "@/server/protocol/routes";
import { plural } from "@/server/protocol/text";
import { readFile, withProgress, writeFile } from "./record-files";

const NEEDS_SECRET =
  "everyone signs in again, agents fetch their traces' tokens again, and channels added on the settings page must be entered again";

/** The server's own code, run in this process. */
async function operator(): Promise<Operator> {
  // Leaving through `exit` clears away whatever is half written.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(2));
  const { createOperator, readEnv } = await importBuilt("operator");
  return createOperator(readEnv());
}

function contents({ runs, rows, jobs }: BackupSummary): string {
  return `${plural(runs, "run")}, ${plural(rows, "row")} and ${plural(jobs, "pending job")}`;
}

const isDamaged = ({ differences }: RunFinding) => differences.some(({ kind }) => kind !== "row");

function adviceOn(finding: RunFinding, tried: boolean | undefined): string {
  if (isDamaged(finding)) return "The record itself is damaged, and only a backup can bring it back.";
  if (finding.rebuilt) return "Its rows were rebuilt from its events.";
  return tried
    ? "Its rows could not be rebuilt. Try again."
    : "Its events are sound: run `countersign verify --rebuild`.";
}

export async function verify(run: string | undefined, flags: { rebuild?: boolean; json?: boolean }) {
  const verified = await withProgress(async (progress) =>
    (await operator()).verify({ run, ...flags }, progress),
  );
  const left = verified.findings.filter((finding) => isDamaged(finding) || !finding.rebuilt);
  const exitCode = left.length > 0 ? 1 : 0;
  if (flags.json) {
    printJson(verified);
    return exitCode;
  }
  for (const finding of verified.findings) {
    print(`Run ${finding.run_id}`, "yellow");
    for (const { what } of finding.differences) print(`  - ${what}`);
    if (finding.more > 0) print(`  - and ${finding.more.toLocaleString("en")} more`);
    print(`  ${adviceOn(finding, flags.rebuild)}`);
  }
  const checked = `Checked ${plural(verified.runs, "run")} and ${plural(verified.events, "event")}`;
  if (left.length > 0) print(`${checked}: ${plural(left.length, "run differs", "runs differ")}.`, "red");
  else print(`${checked}: every chain holds, and every row equals its replay.`, "green");
  return exitCode;
}

export async function backup(file: string, { replace }: { replace?: boolean }) {
  if (file === "-" && process.stdout.isTTY)
    throw new Error("A backup is not text. Name a file, or use a pipe.");
  const summary = await writeFile(file, replace, (to) =>
    withProgress(async (progress) => (await operator()).backup(to, progress)),
  );
  const say = file === "-" ? note : print;
  say(`Backed up ${contents(summary)}. The backup holds every plan and password hash: keep it private.`);
  say(
    `It does not hold the server's secret (COUNTERSIGN_SECRET, or the data folder's file "secret"). Keep that too: without it, ${NEEDS_SECRET}.`,
  );
  return 0;
}

export async function restore(file: string, flags: { replace?: boolean }) {
  const restored = await withProgress(async (progress) =>
    (await operator()).restore(() => readFile(file), flags, progress),
  );
  print(`Restored ${contents(restored)}, as of ${restored.created_at}.`, "green");
  if (restored.kept)
    print(`The database that was here is kept in ${restored.kept}. Delete it when you are sure.`);
  if (restored.same_secret) return 0;
  print(
    `The secret here is not the one that the backup's server had. Passwords and keys work. Unless you set COUNTERSIGN_SECRET to the old one, ${NEEDS_SECRET}.`,
    "yellow",
  );
  return 0;
}

/** Away from the server's machine, a key may export the runs of its own project. */
async function download(id: string, format: ExportFormat, to: Writable): Promise<void> {
  const server = findConnection();
  const { method, path } = requestFor(ROUTES.records.export, { id });
  const request = {
    method,
    path: `${path}?format=${format}`,
    headers: { authorization: `Bearer ${requireKey(server)}` },
    limitMs: 300_000,
  };
  const response = await exchange(server, request, async (opened) => opened);
  if (response.statusCode === 200) return pipeline(response, to);
  const refusal = (await readJson(response)) as { message?: string } | undefined;
  if (response.statusCode === 401 && server.personal) throw new Error(loginEnded(server.url));
  throw new Error(refusal?.message ?? `${server.url} answered ${response.statusCode}.`);
}

export async function exportRun(
  id: string,
  flags: { format?: ExportFormat; output?: string; replace?: boolean },
) {
  const { output = "-", format = output.endsWith(".md") ? "markdown" : "jsonl" } = flags;
  const { DATABASE_URL, COUNTERSIGN_SECRET } = readVariables();
  const { key, local } = findConnection();
  const isRemote = !HAS_SERVER || (key && !local && !(DATABASE_URL && COUNTERSIGN_SECRET));
  await writeFile(output, flags.replace, (to) =>
    isRemote
      ? download(id, format, to)
      : withProgress(async (progress) => (await operator()).exportRun(id, format, to, progress)),
  );
  return 0;
}

export async function importRun(file: string, flags: { project?: string; json?: boolean }) {
  const from = file === "-" ? process.stdin : readFile(file);
  const { id } = await withProgress(async (progress) => (await operator()).importRun(from, flags, progress));
  const url = `${connectionWithoutLogin().url}/runs/${id}`;
  if (flags.json) printJson({ id, url });
  else print(`Imported as a read-only copy, which approves nothing:\n  ${url}`);
  return 0;
}
