import type { Circumstances, DecisionContext } from "@/server/protocol/decision-context";
import { refuse } from "@/server/protocol/request-error";
import type { ProjectSettings } from "@/server/protocol/settings";
import { ownersOf } from "./owners";
import { type ItemReason, PersonReason } from "./records";
import type { Run } from "./state";

// With `allow_own_signature` off, a run's owners can hold its work back, and can let none of it through.

export type Decider = Pick<Circumstances, "actor" | "settings">;

export function isBarredOwner(run: Run, settings: ProjectSettings, personId: string | null): boolean {
  return !settings.allow_own_signature && ownersOf(run).some(({ id }) => id === personId);
}

/** Why this person may not approve, pass, accept or waive anything in the run, if they may not. */
export function whyNotSigner(run: Run, { actor, settings }: Decider): string | null {
  return actor.kind === "person" && isBarredOwner(run, settings, actor.id)
    ? "This is your own agent's work. In this project, someone else must approve, sign or waive it."
    : null;
}

export function requireSigner({ run, given }: DecisionContext): void {
  const refusal = whyNotSigner(run, given);
  if (refusal) refuse(refusal);
}

/** The items that only an approval, a pass or an acceptance lets the work go on from. */
export const NEEDS_SIGNER: ItemReason[] = [
  ...PersonReason.exclude(["anchor_needed", "questions_asked", "anchor_proposed"]).options,
  "validation_needed",
  "review_needed",
  "signature_needed",
];
