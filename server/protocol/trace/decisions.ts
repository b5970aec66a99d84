import { ReviewDecision } from "./objects";
import type { TraceBound, TraceStatus } from "./records";
import { hasPassed, type Trace } from "./state";

type Effect = {
  needs: "nothing" | "a pass" | "a pass and a suggestion";
  status: TraceStatus;
  /** What the parent is left to do. */
  leaves: "delegate" | "resume" | "replan" | null;
  bound: TraceBound | null;
  label: string;
  effect: string;
};

const ACCEPTS = { status: "accepted", bound: null } as const;

/** The decision table. Refusals, `allowed_decisions` and the page's buttons all read it. */
export const EFFECTS: Record<ReviewDecision, Effect> = {
  ASCEND: {
    ...ACCEPTS,
    needs: "a pass",
    leaves: null,
    label: "Accept",
    effect: "The result is accepted, and the parent goes on.",
  },
  DESCEND_AGAIN: {
    ...ACCEPTS,
    needs: "a pass",
    leaves: "delegate",
    label: "Accept and add a task",
    effect: "The result is accepted, and the parent must hand out the brief that you write.",
  },
  ACCEPT_REFINE: {
    ...ACCEPTS,
    needs: "a pass and a suggestion",
    leaves: "delegate",
    label: "Accept with the follow-up",
    effect: "The result is accepted, and the parent must hand out the suggested task, as you edit it.",
  },
  REJECT_REFINE: {
    ...ACCEPTS,
    needs: "a pass and a suggestion",
    leaves: null,
    label: "Accept without the follow-up",
    effect: "The result is accepted, and the suggested task is dropped.",
  },
  REVISE_CHILD: {
    needs: "nothing",
    status: "revision_requested",
    leaves: "resume",
    bound: "revision_cap",
    label: "Send back",
    effect: "The same agent tries again, with your reason and, if you edit it, a new brief.",
  },
  REPLAN_CURRENT: {
    needs: "nothing",
    status: "superseded",
    leaves: "replan",
    bound: "replan_cap",
    label: "Replan",
    effect: "This task is set aside, and the parent must rethink before it hands out anything new.",
  },
  FAIL: {
    needs: "nothing",
    status: "failed",
    leaves: null,
    bound: "failure_cap",
    label: "Fail",
    effect: "This task fails for good, and the parent goes on without it.",
  },
};

/** The others leave the parent an action, which a coding agent has no way to take. */
const FOR_SUB_AGENTS: ReviewDecision[] = ["ASCEND", "REVISE_CHILD", "FAIL"];

export const accepts = (decision: ReviewDecision) => EFFECTS[decision].status === "accepted";

export function allowedReviews(child: Trace): ReviewDecision[] {
  if (child.status !== "awaiting_review" || child.path.length === 0) return [];
  const met = {
    nothing: true,
    "a pass": hasPassed(child),
    "a pass and a suggestion": hasPassed(child) && child.report?.suggests_task,
  };
  return (child.sub_agent ? FOR_SUB_AGENTS : ReviewDecision.options).filter(
    (decision) => met[EFFECTS[decision].needs],
  );
}

/** Settled when the validation lands, so that a later change of settings leaves no report waiting unseen. */
export function isPersonsToReview(child: Trace): boolean {
  return child.attention?.reason === "review_needed";
}
