import type { Run } from "@/server/protocol/run/state";
import type { ProjectSettings } from "@/server/protocol/settings";
import type { CheckoutFacts } from "./evidence";
import type { Work } from "./records";

export const NO_WORK: Work = {
  base: null,
  checks: [],
  waivers: [],
  directions: [],
  checklist: null,
  claim: null,
  attempts: [],
  repeats: 0,
  resumed_after: 0,
  inherits: [],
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
