import { Refusal } from "@/server/protocol/refusal";
import { refuse, type Turn } from "@/server/protocol/turn";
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

export function requirePerson(turn: Turn): void {
  if (turn.given.actor.kind !== "person")
    throw new Refusal("forbidden", "Only a person can do this. Escalate instead.");
}
