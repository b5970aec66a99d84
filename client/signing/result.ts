import { endTurn, filesLeftBy } from "@/client/evidence/baseline";
import type { Checkout } from "@/client/evidence/checkout";
import { shownPath } from "@/client/evidence/paths";
import { snapshot } from "@/client/evidence/snapshot";
import { diffTrees, type Edit } from "@/client/evidence/trees";
import type { WorkView } from "@/server/features/work/wire";
import { hasEnded } from "@/server/protocol/run/state";
import type { EvidenceCalls } from "./calls";
import { knownRuns, noteEnd } from "./known-runs";
import { readTracked } from "./tracked-runs";

/**
 * `other_work_signed`: the run is signed, but files have changed since, earlier work has been revoked, or it rests on claims alone.
 * `plan_not_approved`: no plan stands approved, as after a revocation.
 */
export type WorkOutcome =
  | "signed"
  | "other_work_signed"
  | "sent_back"
  | "nothing_changed"
  | "plan_not_approved"
  | "waiting"
  | "rejected"
  | "stopped";

export type WorkResult = {
  /** True only where the signature covers the checkout as it is now. */
  signed: boolean;
  outcome: WorkOutcome;
  /** Those that changed after the evidence was taken. */
  unsigned_files: string[];
  /** Those of an earlier run whose signature was revoked after this one began. */
  revoked_files: string[];
  work: WorkView;
};

export function unsignedOutcome({ run, validation }: WorkView): WorkOutcome {
  if (run.status === "failed") return "rejected";
  if (run.status === "stopped") return "stopped";
  if (run.phase !== "build") return "plan_not_approved";
  if (run.waiting_on !== "agent") return "waiting";
  return validation?.outcome === "failed" ? "sent_back" : "nothing_changed";
}

export function notSigned(outcome: WorkOutcome, work: WorkView): WorkResult {
  return { signed: false, outcome, unsigned_files: [], revoked_files: [], work };
}

/** What a run means for this checkout. */
export async function workResult(
  calls: EvidenceCalls,
  checkout: Checkout,
  work: WorkView,
): Promise<WorkResult> {
  const { run, signature } = work;
  let tracked = readTracked(checkout, run.id);
  if (tracked && !tracked.ended && hasEnded(run)) {
    if (tracked.baseline.turnOpen) tracked.baseline = await endTurn(checkout, tracked.baseline);
    tracked = await noteEnd(checkout, tracked, work);
  }
  if (run.status !== "completed") return notSigned(unsignedOutcome(work), work);
  if (!signature?.result) return notSigned("other_work_signed", work);

  const now = await snapshot(checkout, tracked?.baseline);
  const since = await diffTrees(checkout, signature.result, now);
  const unsettled =
    since.length > 0 && tracked ? await diffTrees(checkout, tracked.baseline.base, now) : since;
  const rewritten = new Set(unsettled.map(({ path }) => path));
  // What a check left behind, such as a report, went into the base. It is no part of the work while it stays so.
  const isLeftOver = ({ path, before }: Edit) =>
    !before && !rewritten.has(path) && signature.changed_by_checks.includes(shownPath(path));
  const unsigned_files = since.flatMap((edit) => (isLeftOver(edit) ? [] : shownPath(edit.path)));
  const revoked = (await knownRuns(calls, checkout))
    .map((known) => known.tracked)
    .filter(({ revoked, handed_on }) => revoked && !handed_on);
  const revoked_files = await filesLeftBy(
    checkout,
    revoked.map(({ baseline }) => baseline),
  );
  const signed = unsigned_files.length + revoked_files.length + signature.files_left_out === 0;
  return { signed, outcome: signed ? "signed" : "other_work_signed", unsigned_files, revoked_files, work };
}
