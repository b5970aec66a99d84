import type { WorkOutcome, WorkResult } from "@/client/index";
import { AFTER_A_FAILURE, WHAT_A_SIGNATURE_MEANS } from "@/server/protocol/work/wording";
import { notesText, paragraphs } from "./run-text";
import { print, printJson } from "./terminal";
import { feedbackText, personsWords, resultText } from "./work-text";

export const ENDINGS = {
  signed: { exitCode: 0, colour: "green", advice: WHAT_A_SIGNATURE_MEANS },
  other_work_signed: {
    exitCode: 1,
    colour: "yellow",
    advice: 'To have the rest signed: countersign finish --request "what was asked for"',
  },
  sent_back: {
    exitCode: 1,
    colour: "yellow",
    advice: `Deal with this, and finish again. ${AFTER_A_FAILURE} For that, add --escalate "why".`,
  },
  nothing_changed: { exitCode: 1, colour: "yellow", advice: "No file has changed since the work began." },
  plan_not_approved: { exitCode: 1, colour: "yellow", advice: "Have the plan approved first." },
  waiting: { exitCode: 3, colour: "yellow", advice: "To keep waiting, run this command again." },
  rejected: { exitCode: 4, colour: "red", advice: "" },
  stopped: { exitCode: 4, colour: "red", advice: "" },
} as const satisfies Record<WorkOutcome, unknown>;

/** Prints the result, and gives the exit code that goes with it. */
export function reportWork(result: WorkResult, json?: boolean): number {
  const { exitCode, colour, advice } = ENDINGS[result.outcome];
  const { run, ...work } = result.work;
  if (json) {
    printJson({ ...run, ...result, work });
    return exitCode;
  }
  const isOver = run.waiting_on === "nobody";
  print(result.outcome === "nothing_changed" ? "Not signed." : resultText(result), colour);
  const feedback = !isOver && result.outcome !== "nothing_changed" && feedbackText(result.work);
  print(`\n${paragraphs(feedback, personsWords(result.work), !isOver && notesText(run), advice, run.url)}`);
  return exitCode;
}
