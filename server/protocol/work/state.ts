import { RequestError } from "@/server/protocol/request-error";
import type { Run } from "@/server/protocol/run/state";
import type { ProjectSettings } from "@/server/protocol/settings";
import type { CheckoutFacts } from "./evidence";
import type { Attempt, Work } from "./records";

export const NO_WORK: Work = {
  base: null,
  checks: [],
  waivers: [],
  item_waivers: [],
  revocations: [],
  directions: [],
  checklist: null,
  claim: null,
  attempts: [],
  repeats: 0,
  resumed_after: 0,
  inherits: [],
  other_owners: [],
  carried: 0,
  refused: null,
};

export const workOf = (run: Run): Work => run.work ?? NO_WORK;

/** It completes only on evidence from a checkout. */
export function isObserved(run: Run): boolean {
  return Boolean(run.checkout ?? run.work?.base);
}

export function checkoutOf(run: Run): CheckoutFacts | null {
  const place = run.work?.base ?? run.checkout;
  return place ? { repository: place.repository, branch: place.branch, commit: place.commit } : null;
}

/** The checklist of the revision that is being built. */
export function checklistOf(run: Run): Work["checklist"] {
  const { checklist } = workOf(run);
  return checklist?.revision === run.revision ? checklist : null;
}

export function attemptsAllowed(run: Run, settings: ProjectSettings): number {
  return (
    settings.max_root_validations +
    (run.extra.root_validations ?? 0) -
    Math.min(workOf(run).carried, settings.max_root_validations - 1)
  );
}

/** A person's decision is bound to the evidence that they saw. */
export function requireLastAttempt(run: Run, attempt: number): Attempt {
  const last = workOf(run).attempts.at(-1);
  if (last?.attempt === attempt) return last;
  throw new RequestError(
    "stale",
    `The last attempt is ${last?.attempt ?? "yet to come"}, not ${attempt}. Read its evidence first.`,
  );
}
