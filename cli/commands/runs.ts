import { fstatSync } from "node:fs";
import { connect } from "@/cli/connect";
import { type ReportFlags, waitAndReport } from "@/cli/output/report";
import { findingsText, notesText, paragraphs, stateLabel, summaryText } from "@/cli/output/run-text";
import { note, oneLine, print, printJson, table } from "@/cli/output/terminal";
import { feedbackText, signedText } from "@/cli/output/work-text";
import { outcomeOf, type Run, type RunSummary } from "@/client/index";
import type { ListRunsInput } from "@/server/features/runs/wire";
import type { WorkView } from "@/server/features/work/wire";
import { headline, planAsText } from "@/server/protocol/text";

/** The Swedish locale prints ISO dates in the local time zone. */
const localTime = (time: string) =>
  new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });

/** Approval is the end of a `plan` run, and only the middle of a `full` one. */
function progressLabel(run: RunSummary): string {
  if (run.checkout && run.status === "completed") return "signed";
  if (run.scope !== "full" || outcomeOf(run) !== "approved") return stateLabel(run);
  if (run.status === "completed") return "completed";
  if (run.waiting_on === "person") return "approved, waiting for a person";
  return run.waiting_on === "model" ? "approved, in validation" : "approved, not built yet";
}

export function wait(id: string, flags: ReportFlags): Promise<number> {
  return waitAndReport(connect(), id, flags);
}

export type ListFlags = Partial<Pick<ListRunsInput, "status" | "search" | "limit" | "cursor">> & {
  json?: boolean;
};

export async function list({ json, ...query }: ListFlags): Promise<number> {
  const page = await connect().listRuns(query);
  if (json) printJson(page);
  else if (page.items.length === 0) print("No runs. Send a plan with `countersign review FILE`.");
  else {
    const rows = page.items.map((run) => [
      run.id,
      progressLabel(run),
      `${run.rounds_spent}/${run.max_review_rounds}`,
      localTime(run.updated_at),
      headline(oneLine(run.title), 60),
    ]);
    print(table([["RUN", "STATE", "ROUNDS", "UPDATED", "TITLE"], ...rows]));
    if (page.next_cursor) note(`There are more. Add --cursor ${page.next_cursor}`);
  }
  return 0;
}

function runText(run: Run, work: WorkView | undefined): string {
  const facts = [
    ["Title", run.title],
    ["State", progressLabel(run)],
    ["Why", run.attention?.detail ?? work?.needs_person],
    ["Revision", String(run.revision)],
    ["Approved", run.approved_by && `revision ${run.approved_revision}, by ${run.approved_by.name}`],
    ["Author", run.author.model ?? run.author.name],
    ["Repository", run.checkout?.repository ?? run.repository],
    ["Branch", run.checkout?.branch],
    ["Attempts", work?.base && `${work.attempts_spent} of ${work.attempts_allowed}`],
    ["Updated", localTime(run.updated_at)],
    ["Link", run.url],
  ];
  const rounds = run.rounds.map(({ round_index, revision, reviewer, verdict, saw }) => [
    `  ${round_index}`,
    `revision ${revision}`,
    oneLine(reviewer),
    verdict.replace("_", " "),
    oneLine(`saw ${["the plan", ...saw.attachments, saw.workspace].filter(Boolean).join(", ")}`),
  ]);
  return paragraphs(
    table(facts.flatMap(([label, value]) => (label && value ? [[label, oneLine(value)]] : []))),
    rounds.length > 0 && `Rounds (${run.rounds_spent} of ${run.max_review_rounds}):\n${table(rounds)}`,
    summaryText(run),
    findingsText("Findings", run.findings),
    notesText(run),
    work && (work.signature ? signedText(work, work.signature) : feedbackText(work)),
    oneLine(run.next),
  );
}

export async function show(id: string, flags: { json?: boolean; plan?: true | number }): Promise<number> {
  const client = connect();
  const run = await client.getRun(id);
  if (flags.plan) {
    const revision = flags.plan === true ? (run.approved_revision ?? run.revision) : flags.plan;
    const text = planAsText((await client.getRevision(id, revision)).plan);
    // A file needs every byte, or its digest would not be the approved one.
    if (fstatSync(process.stdout.fd).isFile()) process.stdout.write(text);
    else print(text.replace(/\n$/, ""));
  } else if (flags.json) printJson(run);
  else print(runText(run, run.scope === "plan" ? undefined : await client.getWork(id)));
  return 0;
}
