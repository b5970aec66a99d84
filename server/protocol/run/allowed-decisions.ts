import type { State } from "@/server/protocol/state";
import { plural } from "@/server/protocol/text";
import { endedMessage } from "./guards";
import { type Decider, whyNotSigner } from "./own-work";
import { type AllowedDecision, DecisionKind, type RunBound } from "./records";
import {
  hasEnded,
  isPlanning,
  isRefused,
  isRefusedByModelAlone,
  modelApproves,
  openFindings,
  type Run,
} from "./state";

export type CheckedDecision = AllowedDecision & { raises: RunBound | null };

/** What a decision would do now, or why it is not allowed. The buttons and the refusals both come from here. */
export function checkDecision(
  state: State,
  decision: DecisionKind,
  decider: Decider,
): CheckedDecision | string {
  const { run } = state;
  const { settings } = decider;
  const revokes = decision === "request_changes" && run.scope === "plan" && run.status === "completed";
  if (hasEnded(run) && !revokes) return endedMessage(run);

  const allowed = (label: string, effect: string, raises: RunBound | null = null): CheckedDecision => ({
    decision,
    label,
    effect,
    needs_reason: decision !== "approve" || overrules(state),
    raises,
    extra: raises && { unit: UNITS[raises], default: raises === "budget" ? settings.token_budget : 1 },
  });

  switch (decision) {
    case "approve": {
      if (run.revision === 0) return "There is no plan to approve yet. Wait for the agent to submit one.";
      if (!isPlanning(run)) return "The plan is already approved. Request changes to revoke that.";
      const open = openFindings(state.plan).length;
      const waives = open > 0 ? ` and waives ${plural(open, "open finding")}` : "";
      const lifts = run.refused_in ? ", although a person refused its text before" : "";
      return (
        whyNotSigner(run, decider) ??
        allowed("Approve", `Approves revision ${run.revision}${waives}${lifts}. The agent goes ahead.`)
      );
    }
    case "request_changes":
      if (run.revision === 0) return "There is no plan to change. Reject or escalate the run instead.";
      return run.approval
        ? allowed(
            "Revoke approval",
            "Takes the approval back. The agent must stop and revise its plan.",
            rounds(run),
          )
        : allowed(
            "Request changes",
            "Sends the plan back with your notes. A person signs the next one.",
            rounds(run),
          );
    case "reject":
      return allowed("Reject", "Ends the run for good. The agent must not go ahead.");
    case "resume":
      if (!run.parked) return "This run is not parked, so there is nothing to resume.";
      return allowed("Resume", resumeEffect(state), boundReached(state));
    case "escalate":
      return allowed("Escalate", "Parks the run and alarms someone else.");
    case "review_again":
      if (!isPlanning(run) || !isRefusedByModelAlone(state.plan, state.plan.revisions.at(-1)))
        return "A new review is only for a revision that a model has refused, and no person.";
      // Asking until the reviewer gives way would be an approval by other means.
      return (
        whyNotSigner(run, decider) ??
        allowed(
          "Review again",
          `Sets the reviewer's refusal aside, and has revision ${run.revision} reviewed once more.`,
          rounds(run),
        )
      );
  }
}

export function allowedDecisions(state: State, decider: Decider): AllowedDecision[] {
  return DecisionKind.options
    .map((decision) => checkDecision(state, decision, decider))
    .filter((allowed) => typeof allowed !== "string");
}

const UNITS: Record<RunBound, string> = {
  rounds: "rounds",
  no_progress: "tries",
  budget: "tokens",
  root_validations: "validations",
};

function rounds(run: Run): RunBound | null {
  return run.rounds_spent >= run.max_review_rounds ? "rounds" : null;
}

function boundReached(state: State): RunBound | null {
  const cause = state.run.parked?.cause;
  if (cause === "no_progress" || cause === "budget") return cause;
  if (cause === "root_validation_cap") return "root_validations";
  return resumesInPlan(state) ? rounds(state.run) : null;
}

/** Resuming hands a refused revision back to its author. */
export function resumesInPlan({ run, plan }: State): boolean {
  return isPlanning(run) && (run.parked?.cause === "no_progress" || isRefused(plan.revisions.at(-1)));
}

function resumeEffect(state: State): string {
  if (resumesInPlan(state)) return "Lets the agent revise its plan for the reviewer once more.";
  if (state.run.parked?.reason === "daily_budget")
    return "Tries again now. The run is held again while the project's daily budget is spent.";
  return state.run.phase === "review"
    ? "Starts the review again."
    : "Lets the work go on from where it stopped.";
}

/** People's own findings on earlier revisions do not count: approving the answer to them overrules nobody. */
function overrules({ run, plan }: State): boolean {
  if (run.refused_in || isRefused(plan.revisions.at(-1))) return true;
  return !modelApproves(run, plan) && openFindings(plan).some(({ origin }) => origin !== "person");
}
