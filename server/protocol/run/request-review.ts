import { eligibleReviewers } from "@/server/protocol/review/families";
import { plural } from "@/server/protocol/text";
import type { Circumstances, Turn } from "@/server/protocol/turn";
import type { ParkedReason, PersonReason } from "./records";
import { budgetOf, modelApproves, policyOf } from "./state";

type Need = { reason: PersonReason; detail: string };

export function park(turn: Turn, reason: ParkedReason, detail: string): void {
  turn.follow({ type: "run_parked", reason, detail, to: null });
}

/** Parks the run if it may spend no more tokens, and says whether it did. */
export function parkIfOverBudget(turn: Turn): boolean {
  const budget = budgetOf(turn.run, turn.given.settings);
  if (turn.run.tokens_spent < budget) return false;
  const spent = plural(turn.run.tokens_spent, "token");
  park(
    turn,
    "budget",
    `Models have used ${spent} on this run; its budget is ${budget.toLocaleString("en")}.`,
  );
  return true;
}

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

/** Puts the current revision before whoever must sign it next. */
export function requestReview(turn: Turn): void {
  const need = needForPerson(turn);
  if (need) turn.follow({ type: "person_requested", ...need });
  else if (!parkIfOverBudget(turn)) turn.follow({ type: "review_requested" });
}

export function approvePlan(turn: Turn): void {
  turn.emit({ type: "plan_approved", revision: turn.run.revision });
  if (turn.run.scope === "plan") turn.follow({ type: "run_ended", status: "completed", reason: null });
}
