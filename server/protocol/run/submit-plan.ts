import { z } from "zod";
import type { PersonRef } from "@/server/protocol/actor";
import { defineCommand, defineReviewCommand } from "@/server/protocol/command";
import type { DecisionContext, ReviewContext } from "@/server/protocol/decision-context";
import { Id, Note, Wait } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import { badField, refuse } from "@/server/protocol/request-error";
import type { State } from "@/server/protocol/state";
import { plural } from "@/server/protocol/text";
import { returnRoot } from "@/server/protocol/trace/close";
import { traceAt } from "@/server/protocol/trace/state";
import { addAuthor } from "./add-author";
import { requireActive } from "./guards";
import { type AuthorInput, PlanField, type Rebuttal, SUBMISSION_FIELDS } from "./inputs";
import { addOwners } from "./owners";
import { park, parkIfRepeating } from "./park";
import type { Draft, Revision } from "./records";
import { askPersonAgain } from "./refusals";
import { requestReview } from "./request-review";
import { hasEnded, isPlanning, isRefused, isRefusedByModelAlone, type Run } from "./state";

const SUPERSESSION_LIMIT = 3;

export const SubmitPlanInput = z.strictObject({ id: Id, plan: PlanField, ...SUBMISSION_FIELDS });
export type SubmitPlanInput = z.infer<typeof SubmitPlanInput>;

/** `owner` is the person behind the key. */
type Sender = { author?: AuthorInput | null; owner?: PersonRef };
type Facts = Sender & { draft: Draft };

export const submitPlan = defineReviewCommand({
  input: SubmitPlanInput,
  subject: ({ run }, _input, { draft }: Facts) => ({ run, draft }),
  rule: (context, { rebuttals }, { draft, ...sender }: Facts) =>
    addRevision(context, draft, rebuttals ?? [], sender),
});

/** A text that the run has judged already is a repeat, and adds none. */
export function addRevision(
  context: ReviewContext,
  draft: Draft,
  rebuttals: Rebuttal[],
  { author, owner }: Sender = {},
): void {
  const known = knownRevision(context, draft.digest) ?? refusedButForSpacing(context);
  if (known && !isNewToReviewer(context, known)) {
    if (known.revision === context.run.approval?.revision) withdrawIfRefused(context);
    else countRepeat(context, known);
    return;
  }

  requireActive(context.run);
  if (mayPlanAgain(context.state)) context.follow({ type: "plan_sent_back" });
  if (!isPlanning(context.run)) refuse(whyNoPlan(context.run));
  const ledger = new Set(context.plan.findings.map(({ id }) => id));
  rebuttals.forEach(({ id }, index) => {
    if (rebuttals.findIndex((other) => other.id === id) < index)
      throw badField(["rebuttals", index, "id"], `Send one rebuttal of ${id}.`);
    if (ledger.has(id)) return;
    throw badField(["rebuttals", index, "id"], `This run has no finding ${id}. Use an id from \`findings\`.`);
  });

  const supersedes = context.run.phase === "review";
  addAuthor(context, author);
  if (owner) addOwners(context, [owner]);
  context.emit({ type: "plan_submitted", revision: context.run.revision + 1, draft, rebuttals });
  if (supersedes && context.run.supersessions >= SUPERSESSION_LIMIT + (context.run.extra.no_progress ?? 0)) {
    const times = plural(context.run.supersessions, "time");
    park(context, "no_progress", `The agent replaced its plan ${times} without waiting for a verdict.`);
  } else {
    requestReview(context);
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

function refusedButForSpacing({ run, plan, refusals }: ReviewContext): Revision | undefined {
  if (hasEnded(run) || !isPlanning(run)) return undefined;
  return plan.revisions.findLast(
    (revision) => isRefused(revision) && refusals.same_text.includes(revision.body),
  );
}

/** A model refused this revision, but would now see other conventions or attachments beside it. */
function isNewToReviewer({ run, plan, refusals }: ReviewContext, known: Revision): boolean {
  return run.status === "active" && isPlanning(run) && isRefusedByModelAlone(plan, known) && !refusals.model;
}

/** An approval is not handed out again once a person has refused its text in another run. */
function withdrawIfRefused(context: ReviewContext): void {
  const { person } = context.refusals;
  if (!person || context.run.parked || (hasEnded(context.run) && context.run.scope !== "plan")) return;
  returnRoot(context, ["validating", "awaiting_review"]);
  askPersonAgain(context, person);
}

function countRepeat(context: DecisionContext, { revision, refused_in_version }: Revision): void {
  const wasShown = refused_in_version !== null && context.given.seen_version >= refused_in_version;
  if (!wasShown || context.run.status !== "active" || !isPlanning(context.run)) return;
  context.emit({ type: "plan_repeated", revision });
  parkIfRepeating(context, context.run.repeats, "a refused plan");
}

/** A coding agent may return to planning. It keeps its base, and the rounds and attempts that it has spent. */
function mayPlanAgain(state: State): boolean {
  const { checkout, scope, phase } = state.run;
  return (
    Boolean(checkout) && scope === "full" && phase === "build" && traceAt(state, ROOT).status === "running"
  );
}

function whyNoPlan(run: Run): string {
  if (run.scope === "tasks") return "A `tasks` run has no plan. Delegate or report instead.";
  if (run.phase === "build") {
    return `Revision ${run.revision} is approved and being built. Follow it, or escalate to have a person reopen it.`;
  }
  return "This run has no anchor yet. Wait until a person has confirmed it, then submit the plan.";
}

export const dispute = defineCommand({
  input: z.strictObject({ id: Id, reason: Note, wait: Wait }),
  rule(context, { reason }) {
    requireActive(context.run);
    context.emit({ type: "run_parked", reason: "disputed", detail: reason, to: null });
  },
});
