import type { Circumstances } from "@/server/protocol/decision-context";
import { eligibleReviewers } from "@/server/protocol/review/families";
import type { PersonReason } from "./records";

export type PersonNeed = { reason: PersonReason; detail: string };

/** Why no model may judge this author's work, or null if one may. */
export function missingModel(
  { reviewers, settings }: Circumstances,
  family: string | null,
): PersonNeed | null {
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
