import { currentRevision, defineReviewCommand, fromServer } from "@/server/protocol/command";
import type { DecisionContext, ReviewContext } from "@/server/protocol/decision-context";
import { requestChecklist } from "@/server/protocol/work/checklist";
import { missingModel, type PersonNeed } from "./missing-model";
import { parkIfOverBudget } from "./park";
import { askPersonAgain, repeatVerdict } from "./refusals";
import { modelApproves, policyOf } from "./state";

function needForPerson({ run, plan, given }: DecisionContext): PersonNeed | null {
  if (modelApproves(run, plan)) {
    const why = run.person_required
      ? "a person has refused this work before"
      : "this project also asks for a person";
    return {
      reason: "confirm_approval",
      detail: `The reviewer approved revision ${run.revision}, and ${why}.`,
    };
  }
  if (policyOf(run, given.settings) === "person") {
    return { reason: "person_policy", detail: "In this project a person reviews every plan." };
  }
  if (run.rounds_spent >= run.max_review_rounds) {
    return {
      reason: "rounds_spent",
      detail: "The plan changed after the last review round that it was allowed.",
    };
  }
  return missingModel(given, run.author.family);
}

/** Puts the current revision before whoever must sign it next. A refusal of its text, in any run, comes first. */
export function requestReview(context: ReviewContext, { person, model } = context.refusals): void {
  const need = needForPerson(context);
  if (person) askPersonAgain(context, person);
  else if (need) context.follow({ type: "person_requested", ...need });
  else if (model) repeatVerdict(context, model);
  else if (!parkIfOverBudget(context)) context.follow({ type: "review_requested" });
}

/** Ends a review that is under way if its text has been refused meanwhile, and says whether it did. */
export function endReviewIfRefused(context: ReviewContext, ticket: number): boolean {
  if (context.run.ticket !== ticket || !(context.refusals.person || context.refusals.model)) return false;
  if (context.run.parked) context.follow({ type: "run_resumed" });
  requestReview(context);
  return true;
}

/** Sent before a model is asked, so that it is not paid to review a refused text. */
export const yieldToRefusal = defineReviewCommand({
  input: fromServer<{ ticket: number }>(),
  subject: currentRevision,
  rule: (context, { ticket }) => endReviewIfRefused(context, ticket),
});

export function approvePlan(context: DecisionContext): void {
  context.emit({ type: "plan_approved", revision: context.run.revision });
  if (context.run.scope === "plan") context.follow({ type: "run_ended", status: "completed", reason: null });
  else requestChecklist(context);
}
