import type { DecisionContext } from "@/server/protocol/decision-context";
import { forbid, refuse } from "@/server/protocol/request-error";
import { hasEnded, type Run } from "./state";

export function endedMessage(run: Run): string {
  return `This run has ended (${run.status}) and takes no more commands. Start a new run for further work.`;
}

export function requireActive(run: Run): void {
  if (hasEnded(run)) refuse(endedMessage(run));
  if (run.parked) {
    refuse(
      `This run is parked (${run.parked.reason}) and only a person can move it. Wait for their decision.`,
    );
  }
}

export function requirePerson(context: DecisionContext): void {
  if (context.given.actor.kind !== "person") forbid("Only a person can do this. Escalate instead.");
}
