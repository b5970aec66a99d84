import { badField } from "@/server/protocol/refusal";
import type { State } from "@/server/protocol/state";
import { plural } from "@/server/protocol/text";
import { returnRoot } from "@/server/protocol/trace/stop";
import { refuse, type Turn } from "@/server/protocol/turn";
import type { Rebuttal } from "@/server/protocol/wire/run-inputs";
import type { Draft } from "./events";
import { requireActive } from "./guards";
import { park } from "./park";
import type { Revision } from "./records";
import { askPersonAgain } from "./refusals";
import { requestReview } from "./request-review";
import { hasEnded, isPlanning, isRefused, isRefusedByModelAlone, type Run } from "./state";

export type Submission = { draft: Draft; rebuttals: Rebuttal[] };

const REPEAT_LIMIT = 2;
const SUPERSESSION_LIMIT = 3;

export function submitPlan(turn: Turn, { draft, rebuttals }: Submission): void {
  const known = knownRevision(turn, draft.digest) ?? refusedButForSpacing(turn);
  if (known && !isNewToReviewer(turn, known)) {
    if (known.revision === turn.run.approval?.revision) withdrawIfRefused(turn);
    else countRepeat(turn, known);
    return;
  }

  requireActive(turn.run);
  if (!isPlanning(turn.run)) refuse(whyNoPlan(turn.run));
  const ledger = new Set(turn.plan.findings.map(({ id }) => id));
  rebuttals.forEach(({ id }, index) => {
    if (rebuttals.findIndex((other) => other.id === id) < index)
      throw badField(["rebuttals", index, "id"], `Send one rebuttal of ${id}.`);
    if (ledger.has(id)) return;
    throw badField(["rebuttals", index, "id"], `This run has no finding ${id}. Use an id from \`findings\`.`);
  });

  const supersedes = turn.run.phase === "review";
  turn.emit({ type: "plan_submitted", revision: turn.run.revision + 1, draft, rebuttals });
  if (supersedes && turn.run.supersessions >= SUPERSESSION_LIMIT + (turn.run.extra.no_progress ?? 0)) {
    const times = plural(turn.run.supersessions, "time");
    park(turn, "no_progress", `The agent replaced its plan ${times} without waiting for a verdict.`);
  } else {
    requestReview(turn);
  }
}

/** A revision that must not be judged again: the current one, a refused one, or the one that a person's edit replaced. */
export function knownRevision(
  { run, plan }: Pick<State, "run" | "plan">,
  digest: string,
): Revision | undefined {
  const wasEdited = run.approval !== null && plan.revisions.at(-1)?.by.kind === "person";
  const oldestStanding = run.revision - (wasEdited ? 1 : 0);
  return plan.revisions.findLast(
    (revision) => revision.digest === digest && (revision.revision >= oldestStanding || isRefused(revision)),
  );
}

function refusedButForSpacing({ run, plan, refusals }: Turn): Revision | undefined {
  if (hasEnded(run) || !isPlanning(run)) return undefined;
  return plan.revisions.findLast(
    (revision) => isRefused(revision) && refusals.same_text.includes(revision.body),
  );
}

/** A model refused this revision, but would now see other conventions or attachments beside it. */
function isNewToReviewer({ run, plan, refusals }: Turn, known: Revision): boolean {
  return run.status === "active" && isPlanning(run) && isRefusedByModelAlone(plan, known) && !refusals.model;
}

/** An approval is not handed out again once a person has refused its text in another run. */
function withdrawIfRefused(turn: Turn): void {
  const { person } = turn.refusals;
  if (!person || turn.run.parked || (hasEnded(turn.run) && turn.run.scope !== "plan")) return;
  returnRoot(turn, ["validating", "awaiting_review"]);
  askPersonAgain(turn, person);
}

function countRepeat(turn: Turn, { revision, refused_in_version }: Revision): void {
  const wasShown = refused_in_version !== null && turn.given.seen_version >= refused_in_version;
  if (!wasShown || turn.run.status !== "active" || !isPlanning(turn.run)) return;
  turn.emit({ type: "plan_repeated", revision });
  if (turn.run.repeats >= REPEAT_LIMIT + (turn.run.extra.no_progress ?? 0)) {
    park(
      turn,
      "no_progress",
      `The agent sent a refused plan again, unchanged, ${plural(turn.run.repeats, "time")}.`,
    );
  }
}

function whyNoPlan(run: Run): string {
  if (run.scope === "tasks") return "A `tasks` run has no plan. Delegate or report instead.";
  if (run.phase === "build") {
    return `Revision ${run.revision} is approved and being built. Follow it, or escalate to have a person reopen it.`;
  }
  return "This run has no anchor yet. Wait until a person has confirmed it, then submit the plan.";
}

export function dispute(turn: Turn, { reason }: { reason: string }): void {
  requireActive(turn.run);
  turn.emit({ type: "run_parked", reason: "disputed", detail: reason, to: null });
}
