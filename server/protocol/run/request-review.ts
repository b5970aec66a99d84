import { eligibleReviewers } from "@/server/protocol/review/families";
import type { Circumstances, Turn } from "@/server/protocol/turn";
import { parkIfOverBudget } from "./park";
import type { PersonReason } from "./records";
import { askPersonAgain, repeatVerdict } from "./refusals";
import { modelApproves, policyOf } from "./state";

type Need = { reason: PersonReason; detail: string };

/** Why no model may judge this author's work, or null if one may. */
export function missingModel({ reviewers, settings }: Circumstances, family: string | null): Need | null {
  if (eligibleReviewers(reviewers, family, settings).length > 0) return null;
  if (eligibleReviewers(reviewers, null, settings).length === 0) {
    return {
      reason: "no_reviewer",
      detail: "No reviewer model is configured, so a person gives the second signature.",
    };
  }
  return {
    reason: "same_family",
    detail: `Every configured reviewer is of the author's own family (${family}), so a person gives the second signature.`,
  };
}

function needForPerson({ run, plan, given }: Turn): Need | null {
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
export function requestReview(turn: Turn, { person, model } = turn.refusals): void {
  const need = needForPerson(turn);
  if (person) askPersonAgain(turn, person);
  else if (need) turn.follow({ type: "person_requested", ...need });
  else if (model) repeatVerdict(turn, model);
  else if (!parkIfOverBudget(turn)) turn.follow({ type: "review_requested" });
}

/** Ends a review that is under way if its text has been refused meanwhile, and says whether it did. */
export function yieldToRefusal(turn: Turn, { ticket }: { ticket: number }): boolean {
  if (turn.run.ticket !== ticket || !(turn.refusals.person || turn.refusals.model)) return false;
  if (turn.run.parked) turn.follow({ type: "run_resumed" });
  requestReview(turn);
  return true;
}

export function approvePlan(turn: Turn): void {
  turn.emit({ type: "plan_approved", revision: turn.run.revision });
  if (turn.run.scope === "plan") turn.follow({ type: "run_ended", status: "completed", reason: null });
}
