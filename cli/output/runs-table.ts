import type { RunSummary } from "@/client/index";
import { PROGRESS_LABELS } from "@/server/protocol/run/progress";
import { headline } from "@/server/protocol/text";
import { paragraphs } from "./run-text";
import { oneLine, table } from "./terminal";

/** The Swedish locale prints ISO dates in the local time zone. */
export const localTime = (time: string) =>
  new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });

export function progressLabel(run: RunSummary): string {
  return `${PROGRESS_LABELS[run.progress]} (${oneLine(run.progress_note)})`.toLowerCase();
}

/** The end of a path says more than its start. */
const endOf = (name: string, most: number) =>
  name.length > most ? `…${name.slice(1 - most).toWellFormed()}` : name;

const COLUMNS: Record<string, (run: RunSummary) => string> = {
  RUN: (run) => run.id,
  STATE: progressLabel,
  REPOSITORY: (run) => endOf(oneLine(run.repository_name ?? ""), 32),
  BRANCH: (run) => headline(oneLine(run.branch ?? ""), 24),
  OWNER: (run) => headline(oneLine(run.owner?.name ?? ""), 20),
  UPDATED: (run) => localTime(run.updated_at),
  TITLE: (run) => headline(oneLine(run.title), 60),
};

/** A table, or a few lines for each run where that would be wider than the terminal. */
export function runsText(runs: RunSummary[], width = Infinity): string {
  const columns = Object.entries(COLUMNS).filter(([, cell]) => runs.some(cell));
  const rows = runs.map((run) => columns.map(([, cell]) => cell(run) || "-"));
  const whole = table([columns.map(([name]) => name), ...rows]);
  return whole.split("\n").every((line) => line.length <= width)
    ? whole
    : paragraphs(...runs.map((run) => runLines(run, Math.max(width, 80))));
}

function runLines(run: RunSummary, width: number): string {
  const place = [run.repository_name, run.branch].filter(Boolean).join(", branch ");
  const facts = [
    [localTime(run.updated_at), progressLabel(run), oneLine(run.owner?.name ?? "")].join("  ").trimEnd(),
    oneLine(place),
  ];
  return [
    `${run.id}  ${headline(oneLine(run.title), width - run.id.length - 2)}`,
    ...facts.filter(Boolean),
  ].join("\n  ");
}
