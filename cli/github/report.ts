import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { coverageDetails, signatureLine } from "@/cli/output/coverage-text";
import { paragraphs } from "@/cli/output/run-text";
import { oneLine, print } from "@/cli/output/terminal";
import type { ValidationReport } from "@/cli/output/validation-text";
import type { Coverage } from "@/client/index";
import { block, inline, tableHead } from "@/server/protocol/markdown-text";
import { plural } from "@/server/protocol/text";
import { WHAT_A_SIGNATURE_MEANS } from "@/server/protocol/work/wording";

/** GitHub shows ten errors of a step, and one is the headline. */
const MOST_ANNOTATED = 9;
/** A summary may have 1 MiB. */
const MOST_LISTED = 200;

/** Read before any check runs, since a check is not told where they are. */
const { GITHUB_STEP_SUMMARY: summaryFile, GITHUB_OUTPUT: outputFile } = process.env;

/** The runner takes some lines of a log for commands, whoever wrote them. */
export function log(text: string): void {
  const token = randomUUID();
  print(`::stop-commands::${token}\n${text}\n::${token}::`);
}

function annotate(message: string, file?: string): void {
  const escaped = (text: string, characters: RegExp) => text.replace(characters, encodeURIComponent);
  const place = file ? `,file=${escaped(file, /[%\r\n:,]/g)}` : "";
  print(`::error title=Countersign${place}::${escaped(oneLine(message), /%/g)}`);
}

export function setOutputs(outputs: Record<string, string>): void {
  const lines = Object.entries(outputs).map(([name, value]) => `${name}=${value.replace(/[\r\n]/g, "")}\n`);
  if (outputFile) appendFileSync(outputFile, lines.join(""));
}

const link = (url: string | null) =>
  url ? `[Open the run](<${encodeURI(url).replaceAll("|", "%7C")}>)` : "";
/** Backticks in our own sentences mark a command, which a table shows well enough without them. */
const sentence = (text: string) => inline(text.replaceAll("`", '"'));

function coverageTable({ signed, runs, uncovered }: Coverage): string {
  const rows = signed
    ? runs.map((run) => `| ${sentence(signatureLine(run))} | ${link(run.url)} |`)
    : uncovered.map(({ path, reason, url }) => `| ${inline(path)} | ${sentence(reason)} ${link(url)} |`);
  const head = signed ? tableHead("Signature", "Run") : tableHead("File", "Why it is not covered");
  return paragraphs(
    rows.length > 0 && [head, ...rows.slice(0, MOST_LISTED)].join("\n"),
    rows.length > MOST_LISTED && `The log has ${plural(rows.length - MOST_LISTED, "more row")}.`,
    signed && runs.length > 0 && WHAT_A_SIGNATURE_MEANS,
  );
}

/** Says it in the log, the job's summary, annotations and the step's outputs. */
export function report(
  { exitCode, headline, detail, url }: ValidationReport,
  coverage?: Coverage,
  advice?: string,
): number {
  const shown = detail === null ? coverage : undefined;
  log(paragraphs(headline, shown ? coverageDetails(shown) : paragraphs(detail, url), advice));
  if (exitCode !== 0) annotate([headline, !shown && url, advice].filter(Boolean).join(" "));
  for (const { path, reason } of shown?.uncovered.slice(0, MOST_ANNOTATED) ?? [])
    annotate(`Not signed. ${reason}`, path);

  const summary = paragraphs(
    `### Countersign: ${exitCode === 0 ? "signed" : exitCode === 2 ? "not checked" : "not signed"}`,
    sentence(headline),
    shown ? coverageTable(shown) : paragraphs(detail && block(detail).trim(), link(url)),
    advice && inline(advice),
  );
  if (summaryFile) appendFileSync(summaryFile, `${summary}\n`);
  setOutputs({ signed: String(exitCode === 0), "run-url": url ?? coverage?.runs.at(-1)?.url ?? "" });
  return exitCode;
}
