import { fstatSync } from "node:fs";
import { connect } from "@/cli/connect";
import { type ReportFlags, waitAndReport } from "@/cli/output/report";
import { findingsText, notesText, paragraphs, summaryText } from "@/cli/output/run-text";
import { localTime, progressLabel, runsText } from "@/cli/output/runs-table";
import { listed, note, oneLine, print, printJson, table } from "@/cli/output/terminal";
import { feedbackText, signedText } from "@/cli/output/work-text";
import type { Client, Run } from "@/client/index";
import type { ListRunsInput } from "@/server/features/runs/wire";
import type { WorkView } from "@/server/features/work/wire";
import { planAsText } from "@/server/protocol/text";

export function wait(id: string, flags: ReportFlags): Promise<number> {
  return waitAndReport(connect(), id, flags);
}

export type ListFlags = Partial<ListRunsInput> & { json?: boolean };

async function noRunsText(client: Client, { limit: _, ...filters }: Partial<ListRunsInput>): Promise<string> {
  if (Object.keys(filters).length === 0) return "No runs. Send a plan with `countersign review FILE`.";
  const known = filters.repository ? (await client.listRepositories()).items : [];
  const names = known.map(({ name }) => oneLine(name));
  return paragraphs("No run matches.", listed("Repositories with runs:", names));
}

export async function list({ json, ...query }: ListFlags): Promise<number> {
  const client = connect();
  const page = await client.listRuns(query);
  if (json) printJson(page);
  else {
    print(
      page.items.length > 0
        ? runsText(page.items, process.stdout.columns || undefined)
        : await noRunsText(client, query),
    );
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
    ["Owner", run.owner?.name],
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
