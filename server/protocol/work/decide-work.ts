import type { DecisionContext } from "@/server/protocol/decision-context";
import { ROOT } from "@/server/protocol/ids";
import { badField, refuse } from "@/server/protocol/request-error";
import { endedMessage } from "@/server/protocol/run/guards";
import { type Decider, whyNotSigner } from "@/server/protocol/run/own-work";
import { hasEnded } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { closeBelowRoot, returnRoot } from "@/server/protocol/trace/close";
import type { ValidationOutcome } from "@/server/protocol/trace/records";
import { standingOutcome, traceAt } from "@/server/protocol/trace/state";
import { emitValidation } from "@/server/protocol/trace/validate";
import { commentedResult } from "./comments";
import type { LineComment } from "./place";
import { completeRun } from "./sign";
import { attemptsAllowed, requireLastAttempt, workOf } from "./state";

export type AllowedVerdict = {
  outcome: ValidationOutcome;
  label: string;
  effect: string;
  needs_reason: boolean;
};

/** What a person's verdict on the last attempt would do, or why it is not allowed. Buttons and refusals both read it. */
export function checkVerdict(
  state: State,
  outcome: ValidationOutcome,
  decider: Decider,
): AllowedVerdict | string {
  const { run } = state;
  const last = workOf(run).attempts.at(-1);
  const { status, report } = traceAt(state, ROOT);
  if (hasEnded(run)) return endedMessage(run);
  if (!last) return "No evidence has been collected yet, and this run is signed only on evidence.";
  if (run.phase !== "build" || last.revision !== run.revision || report?.attempt !== last.attempt)
    return "The last attempt was set aside. Wait for the agent's next one.";

  const standing = last.verdicts.at(-1);
  if (outcome === "passed") {
    const despite = last.failed_checks ? ", although a check failed" : "";
    const effect = `Signs the changes of attempt ${last.attempt}${despite}, and completes the run.`;
    return (
      whyNotSigner(run, decider) ?? {
        outcome,
        label: "Sign",
        effect,
        needs_reason: standing?.outcome !== "passed",
      }
    );
  }
  if (status === "running" && standing?.by.kind === "person" && !run.parked)
    return `${standing.by.name} has sent this attempt back already.`;
  const effect = "The agent gets your reason at its next turn. From then on, a person signs this work too.";
  return { outcome, label: "Send back", effect, needs_reason: true };
}

type Verdict = {
  attempt: number;
  outcome: ValidationOutcome;
  reason?: string | null;
  comments: LineComment[];
};

/** Also while the agent is at its next attempt: the verdict is bound to the evidence that the person saw. */
export function decideWork(context: DecisionContext, { attempt, outcome, reason, comments }: Verdict): void {
  const allowed = checkVerdict(context.state, outcome, context.given);
  if (typeof allowed === "string") refuse(allowed);
  requireLastAttempt(context.run, attempt);
  const { report } = traceAt(context.state, ROOT);
  if (allowed.needs_reason && !reason) throw badField(["reason"], "This decision needs a reason.");

  const standing = standingOutcome(report);
  const overrules = standing !== null && !(standing === "passed" && outcome === "passed");
  const result = commentedResult(
    outcome,
    reason ?? "Signed after the validator's pass.",
    comments,
    context.given.actor,
  );
  emitValidation(context, ROOT, result, overrules);
  if (outcome === "failed") {
    sendBack(context);
    return;
  }
  closeBelowRoot(context);
  completeRun(context);
}

/** A person who asks for another attempt grants it. */
export function sendBack(context: DecisionContext): void {
  const { root_validations_spent: spent } = traceAt(context.state, ROOT);
  const by = spent + 1 - attemptsAllowed(context.run, context.given.settings);
  if (by > 0) context.follow({ type: "bound_raised", bound: "root_validations", by });
  if (context.run.parked) context.follow({ type: "run_resumed" });
  returnRoot(context, ["awaiting_review"]);
}
