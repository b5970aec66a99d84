import { z } from "zod";
import { caveatsOf } from "@/server/protocol/work/caveats";
import type { Attempt, Work } from "@/server/protocol/work/records";
import { workOf } from "@/server/protocol/work/state";
import { REASON_LABELS } from "./reasons";
import { hasEnded, isClarifying, type Run, waitingOn } from "./state";

export const Progress = z
  .enum(["planning", "planned", "not_approved", "building", "signed", "not_signed", "imported"])
  .describe("What happened. `signed` is a signature on observed code that still stands, and nothing else.");
export type Progress = z.infer<typeof Progress>;

export const PROGRESS_LABELS: Record<Progress, string> = {
  planning: "Planning",
  planned: "Planned",
  not_approved: "Not approved",
  building: "Building",
  signed: "Signed",
  not_signed: "Not signed",
  imported: "Imported",
};

export const NO_CAVEAT = "Checks passed";

const is = (progress: Progress, note: string) => ({ progress, note });

/** What a list says of a run. `progress` is stored for the filters, so a change to it needs a migration. */
export function progressOf(run: Run): { progress: Progress; note: string } {
  const work = workOf(run);
  const last = work.attempts.at(-1);
  if (run.imported) return is("imported", "A read-only copy");
  if (run.status === "completed") {
    if (last) return is("signed", signedOn(work, last));
    return run.scope === "plan"
      ? is("planned", "Approved, plan only")
      : is("not_signed", "Passed on claims alone");
  }

  const isBuilding = run.scope !== "plan" && run.phase === "build";
  if (hasEnded(run)) {
    const wasBuilt = isBuilding || work.base !== null || run.trace_count > 1;
    return is(wasBuilt ? "not_signed" : "not_approved", run.status === "failed" ? "Rejected" : "Stopped");
  }
  const turn = waitingOn(run);
  if (turn === "person") {
    const note = run.parked ? `Parked: ${REASON_LABELS[run.parked.reason].toLowerCase()}` : "Needs a person";
    return is(isBuilding ? "not_signed" : "planning", note);
  }
  if (!isBuilding) return is("planning", planningNote(run));
  if (run.checkout && !work.base) return is("planned", "Approved, not started");
  if (work.revocations.some(({ attempt }) => attempt === last?.attempt))
    return is("not_signed", "Signature revoked");
  if (run.tree.needs_person) return is("building", "A task needs a person");
  if (turn === "model") return is("building", "In validation");
  if (run.stall) return is("building", REASON_LABELS.stalled);
  return is("building", last?.verdicts.at(-1)?.outcome === "failed" ? "Sent back" : "With the agent");
}

function planningNote(run: Run): string {
  if (run.ticket !== null) return `In review, round ${run.rounds_spent + 1} of ${run.max_review_rounds}`;
  if (run.stall) return REASON_LABELS.stalled;
  return isClarifying(run) || run.revision === 0 ? "No plan yet" : "Changes requested";
}

/** The weakest thing that the signature rests on, so that it never looks like more. */
function signedOn(work: Work, last: Attempt): string {
  const [gravest] = caveatsOf(last, work);
  return gravest ? gravest.phrase.replace(/^./, (letter) => letter.toUpperCase()) : NO_CAVEAT;
}
