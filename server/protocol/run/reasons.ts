import type { ItemReason } from "./records";

/** A few words for each reason that a person is needed. */
export const REASON_LABELS: Record<ItemReason, string> = {
  round_cap: "No agreement",
  no_progress: "No progress",
  disputed: "Disputed by the agent",
  escalated: "Escalated",
  reviewer_unavailable: "Reviewer unavailable",
  planner_unavailable: "Planner unavailable",
  budget: "Token budget spent",
  root_validation_cap: "Result keeps failing",
  root_unfinished: "Work unfinished",
  no_reviewer: "No reviewer configured",
  same_family: "No independent reviewer",
  too_long: "Too long for the reviewer",
  person_policy: "Needs your review",
  confirm_approval: "Confirm the approval",
  rounds_spent: "No rounds left",
  anchor_needed: "Needs a goal",
  questions_asked: "Questions for you",
  anchor_proposed: "Confirm the goal",
  validation_needed: "Needs validation",
  review_needed: "Report to review",
  revision_cap: "Too many revisions",
  replan_cap: "Too many replans",
  failure_cap: "Too many failures",
  stalled: "Agent is silent",
};
