import type { Client, GateResult, Outcome, Plan, Run } from "@/client/index";
import { planAsText } from "@/server/protocol/text";
import { findingsText, notesText, paragraphs, summaryText, verdictText, waitingText } from "./run-text";
import { note, oneLine, print, printJson } from "./terminal";

const ENDINGS = {
  approved: { exitCode: 0, colour: "green" },
  changes_requested: { exitCode: 1, colour: "yellow" },
  other_text_approved: { exitCode: 1, colour: "yellow" },
  waiting: { exitCode: 3, colour: "yellow" },
  rejected: { exitCode: 4, colour: "red" },
  stopped: { exitCode: 4, colour: "red" },
} as const satisfies Record<Outcome, unknown>;

export type ReportFlags = { timeout: number; json?: boolean };

function nextStep({ outcome, run }: GateResult): string {
  switch (outcome) {
    case "approved":
      if (run.scope !== "full") return "";
      if (run.checkout && run.status !== "completed")
        return "Do the work, then have it signed: countersign finish";
      return run.status === "completed"
        ? `The work is completed. For what that rests on: countersign show ${run.id}`
        : "The work is not completed yet.";
    case "changes_requested":
      return run.revision === 0
        ? oneLine(run.next)
        : 'Edit the plan and review it again. Add --rebut ID="why" for a finding that you dispute, or --escalate "why" to call a person.';
    case "other_text_approved":
      return `To take the approved text: countersign show ${run.id} --plan > FILE`;
    case "waiting":
      return `To keep waiting: countersign wait ${run.id}`;
    default:
      return "";
  }
}

/** Prints the result, and gives the exit code that goes with it. */
export function report(result: GateResult, json?: boolean, advice = nextStep(result)): number {
  const { run, outcome, approved_plan, open_findings } = result;
  const { exitCode, colour } = ENDINGS[outcome];
  if (json) {
    printJson(run);
    if (outcome === "other_text_approved") note(`${verdictText(run, outcome)}\n${advice}`);
    return exitCode;
  }
  const textToFollow = outcome === "other_text_approved" ? approved_plan : run.approved_plan;
  print(verdictText(run, outcome), colour);
  print(
    `\n${paragraphs(
      summaryText(run),
      findingsText("Open findings", open_findings),
      notesText(run),
      textToFollow && `The approved text:\n\n${planAsText(textToFollow).trimEnd()}`,
      advice,
      run.url,
    )}`,
  );
  return exitCode;
}

const REMINDER_MS = 60_000;

/** A line on standard error for each change in a wait, and one a minute as a sign of life. */
export function waitingNotes<State>(describe: (state: State) => string) {
  const startedAt = Date.now();
  let last = { line: "", at: 0 };
  function say(line: string) {
    if (line !== last.line) note(line);
    else if (Date.now() - last.at < REMINDER_MS) return;
    else note(`Still waiting after ${Math.round((Date.now() - startedAt) / REMINDER_MS)} min.`);
    last = { line, at: Date.now() };
  }
  return {
    onWaiting: (state: State) => say(describe(state)),
    onRetry: () => say("The server does not answer. Trying again."),
  };
}

export function waitWithNotes(client: Client, start: Run | string, flags: ReportFlags): Promise<Run> {
  const notes = waitingNotes<Run>((run) => `${waitingText(run)}\n${run.url}`);
  return client.waitForRun(start, { timeoutSeconds: flags.timeout, ...notes });
}

export async function waitAndReport(client: Client, start: Run | string, flags: ReportFlags, plan?: Plan) {
  const run = await waitWithNotes(client, start, flags);
  return report(await client.resultFor(run, plan), flags.json);
}
