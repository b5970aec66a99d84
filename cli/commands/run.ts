import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "@/cli/connect";
import { type ReportFlags, report } from "@/cli/output/report";
import { waitingText } from "@/cli/output/run-text";
import { note, oneLine, print, printJson } from "@/cli/output/terminal";
import { readText } from "@/cli/plans/read-text";
import { type Client, hasEnded, type Run } from "@/client/index";
import { createTransport } from "@/client/transport";
import type { DocumentEntry } from "@/server/features/runs/wire";
import type { Page } from "@/server/protocol/paging";
import { ROUTES } from "@/server/protocol/routes";
import { planAsText, plural } from "@/server/protocol/text";

export type RunFlags = ReportFlags & {
  planOnly?: boolean;
  handOver?: boolean;
  doneWhen?: string[];
  follow?: string;
  title?: string;
  maxRounds?: number;
};

const POLL_MS = 500;
const RECONNECT_SECONDS = 300;
const STILL_WAITING = 3;

async function start(client: Client, given: string, flags: RunFlags): Promise<Run> {
  const request = given === "-" ? await readText(process.stdin, "standard input") : given;
  const { doneWhen: completion_criteria } = flags;
  return client.createRun({
    scope: flags.planOnly ? "plan" : "full",
    builtin: flags.handOver ? "planning" : true,
    ...(completion_criteria
      ? { anchor: { objective: request, completion_criteria, constraints: [] } }
      : { request }),
    title: flags.title,
    max_review_rounds: flags.maxRounds,
  });
}

function isOver(run: Run): boolean {
  return hasEnded(run) || (run.builtin === "planning" && run.phase === "build" && run.status === "active");
}

async function progressOf(client: Client, run: Run): Promise<string> {
  if (run.waiting_on === "person") return `${waitingText(run)}\n${run.url}`;
  if (run.phase === "review") return waitingText(run);
  if (run.phase === "plan") return `The planner is writing revision ${run.revision + 1}.`;
  if (run.phase !== "build") return "The clarifier is reading the request.";
  const { descendants: counts } = await client.getTrace(
    run.root_trace_id,
    {},
    { retrySeconds: RECONNECT_SECONDS },
  );
  const tally = counts.total ? ` ${counts.accepted ?? 0} of ${plural(counts.total, "task")} accepted.` : "";
  const needs = counts.needs_person ? ` ${counts.needs_person} waiting for a person:\n${run.url}` : "";
  return `${run.waiting_on === "model" ? "Validating the result." : "Building."}${tally}${needs}`;
}

/** A long poll ends whenever it is an agent's turn, which here is most of the time. */
async function follow(client: Client, first: Run, seconds: number): Promise<Run> {
  const deadline = Date.now() + seconds * 1000;
  let [run, told] = [first, { sequence: 0, line: "" }];
  const onRetry = () => {
    if (told.sequence > 0) note("The server does not answer. Trying again.");
    told = { sequence: 0, line: "" };
  };
  while (!isOver(run) && Date.now() < deadline) {
    if (run.sequence !== told.sequence) {
      const line = await progressOf(client, run);
      if (line !== told.line) note(line);
      told = { sequence: run.sequence, line };
    }
    await sleep(POLL_MS);
    const retrySeconds = Math.min(RECONNECT_SECONDS, Math.max(deadline - Date.now(), 0) / 1000);
    run = await client.getRun(run.id, {}, { retrySeconds, onRetry });
  }
  return run;
}

async function printResult(client: Client, run: Run): Promise<void> {
  if (
    run.builtin === "planning" &&
    run.approved_revision !== null &&
    (run.scope === "plan" || !hasEnded(run))
  ) {
    note(`Revision ${run.approved_revision} is approved. ${run.url}`);
    print(planAsText((await client.getRevision(run.id, run.approved_revision)).plan).trimEnd());
    note(`To build it: countersign work ${run.id} --agent claude (or codex)`);
    return;
  }
  const { call } = createTransport({});
  const { items, next_cursor } = await call<Page<DocumentEntry>>(ROUTES.runs.documents, {
    id: run.id,
    limit: 20,
  });
  const accepted = items.filter(({ standing }) => standing === "accepted");
  print("Completed: the result passed validation.", "green");
  for (const { name, summary } of accepted) print(`  ${oneLine(name)}: ${oneLine(summary)}`);
  print(`${next_cursor ? "  and more\n" : ""}\n${run.url}`);
}

export async function runRequest(request: string | undefined, flags: RunFlags): Promise<number> {
  const client = connect();
  if ((request === undefined) === (flags.follow === undefined))
    throw new Error('Give a request, as in countersign run "REQUEST", or --follow with a run.');
  const first = await (flags.follow ? client.getRun(flags.follow) : start(client, request ?? "", flags));
  if (!first.builtin) throw new Error(`This run has no built-in agents. Use: countersign wait ${first.id}`);
  if (!flags.follow) note(`Started ${first.url}`);

  const run = await follow(client, first, flags.timeout);
  if (run.status === "failed" || run.status === "stopped")
    return report(await client.resultFor(run), flags.json);
  if (flags.json) printJson(run);
  else if (isOver(run)) await printResult(client, run);
  else
    print(
      `Not finished yet. ${await progressOf(client, run)}\nTo keep waiting: countersign run --follow ${run.id}`,
    );
  return isOver(run) ? 0 : STILL_WAITING;
}
