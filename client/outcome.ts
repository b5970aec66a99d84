import type { RunSummary, RunView } from "@/server/features/runs/wire";
import { planDigest } from "@/server/protocol/digest";
import { isApprovedText } from "@/server/protocol/run/approved-text";
import type { Plan } from "@/server/protocol/text";

/** `other_text_approved`: the run is approved, but not for the text that you hold. */
export type Outcome =
  "approved" | "other_text_approved" | "changes_requested" | "waiting" | "rejected" | "stopped";

/** The revision that is this text, however its file was saved. */
export function revisionOf(run: RunView, plan: Plan): number | undefined {
  const digest = planDigest(plan);
  return run.revisions.findLast((revision) => revision.digest === digest)?.revision;
}

/** Where a run stands. Given a plan, `approved` means that this very text is the approved revision. */
export function outcomeOf(run: RunSummary): Outcome;
export function outcomeOf(run: RunView, plan?: Plan): Outcome;
export function outcomeOf(run: RunSummary & Partial<Pick<RunView, "revisions">>, plan?: Plan): Outcome {
  if (run.status === "failed") return "rejected";
  if (run.status === "stopped") return "stopped";
  if (run.status === "parked") return "waiting";
  if (run.status === "completed" || typeof run.approved_revision === "number") {
    return plan === undefined || isApprovedText(run, plan) ? "approved" : "other_text_approved";
  }
  return run.waiting_on === "agent" ? "changes_requested" : "waiting";
}
