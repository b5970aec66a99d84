import type { Checkout } from "@/client/evidence/checkout";
import type { FoundAttempt } from "@/server/features/coverage/wire";
import { type AttemptSource, type KnownAttempt, wasSigned } from "./attempts";
import { type Cover, isCovered, worksOn } from "./chains";
import { CoverFinder } from "./cover-finder";
import { refusedWork } from "./held-work";
import { type RangeOptions, readRange } from "./range";

export type Uncovered = {
  path: string;
  reason: string;
  /** The run that the reason is about. */
  url: string | null;
};

export type Coverage = {
  /** Signed work covers the whole change. */
  signed: boolean;
  base_name: string;
  /** The commit that the change starts from. */
  base: string | null;
  /** The git tree that was looked at. */
  tree: string;
  /** That tree is the working folder's, and no commit has it. */
  uncommitted: boolean;
  /** How many files have changed. */
  files: number;
  /** The signed runs that the change holds. */
  runs: Pick<FoundAttempt, "run_id" | "url" | "attempt" | "signers" | "caveats" | "checks">[];
  uncovered: Uncovered[];
  /** The change holds work that a person refused, so only a person's signature will cover it. */
  needs_person: boolean;
};

const CHECK_FAULTS: Record<string, string> = {
  failed: "failed",
  waived: "was waived",
  not_run: "was not run",
};

/** Why this attempt covers nothing, where these checks must have passed. */
function faultOf({ standing, reason, checks }: KnownAttempt, needed: string[]): string | undefined {
  if (standing !== "signed") return reason ?? "It is not signed.";
  for (const command of needed) {
    const { outcome = "not_run" } = checks.find((check) => check.command === command) ?? {};
    if (!outcome.startsWith("passed")) return `It is signed, but \`${command}\` ${CHECK_FAULTS[outcome]}.`;
  }
}

async function explain(finder: CoverFinder, { unchained, leftOut }: Cover<KnownAttempt>, checks: string[]) {
  const reasons = new Map<string, Omit<Uncovered, "path">>();
  const changed = new Set(finder.steps.map(({ path }) => path));
  for (const { work, step } of leftOut) {
    const reason = changed.has(step.path)
      ? "It has changed since it was signed."
      : "The signed work changes it too, and that change is not here.";
    reasons.set(step.path, { reason, url: work.url });
  }
  for (const usable of unchained.length > 0 ? [() => true, wasSigned] : []) {
    await finder.cover(usable);
    const chains = finder.chains(usable);
    for (const step of unchained) {
      const culprit = worksOn(chains.chainOf(step)).find((attempt) => faultOf(attempt, checks));
      if (culprit) reasons.set(step.path, { reason: faultOf(culprit, checks) ?? "", url: culprit.url });
    }
  }
  const unknown = finder.attempts.complete
    ? "No signed work leads to this version."
    : "No signed work was found for it, but there was too much to look through.";
  for (const { path } of unchained) if (!reasons.has(path)) reasons.set(path, { reason: unknown, url: null });
  return reasons;
}

/** `checks` must have passed in each run that counts. */
export async function readCoverage(finder: CoverFinder, checks: string[] = []): Promise<Coverage> {
  const { baseName, base, tree, uncommitted, edits } = finder.range;
  const found = await finder.cover((attempt) => !faultOf(attempt, checks));
  const reasons = await explain(finder, found, checks);
  const refused = await refusedWork(finder);
  for (const { attempt, paths } of refused.toReversed())
    for (const path of paths)
      reasons.set(path, { reason: `It holds work that needs a person. ${attempt.reason}`, url: attempt.url });
  const signed = isCovered(found) && refused.length === 0;
  return {
    ...{ signed, base_name: baseName, base, tree, uncommitted, files: edits.length },
    runs: found.works
      .map(({ run_id, url, attempt, signers, caveats, checks }) => ({
        run_id,
        url,
        attempt,
        signers,
        caveats,
        checks,
      }))
      .sort((left, right) => left.run_id.localeCompare(right.run_id)),
    uncovered: [...reasons]
      .map(([path, why]) => ({ path, ...why }))
      .sort((left, right) => (left.path < right.path ? -1 : 1)),
    needs_person: refused.length > 0,
  };
}

export async function findCoverage(
  checkout: Checkout,
  source: AttemptSource,
  range: RangeOptions,
  checks?: string[],
) {
  return readCoverage(new CoverFinder(checkout, await readRange(checkout, range), source), checks);
}
