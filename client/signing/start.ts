import { endTurn, startBaseline } from "@/client/evidence/baseline";
import { type Checkout, describeCheckout } from "@/client/evidence/checkout";
import type { WorkView } from "@/server/features/work/wire";
import { timeOfId } from "@/server/protocol/ids";
import { LIMITS } from "@/server/protocol/limits";
import { readAllowances } from "./allowances";
import type { EvidenceCalls } from "./calls";
import { knownRuns } from "./known-runs";
import { forgetTracked, readTracked, saveTracked, type TrackedRun } from "./tracked-runs";

/** Refused work that is stashed, or on another branch, is looked for until then. */
const REFUSAL_DAYS = 30;
/** So many of the last signed runs are asked about, in case a person has revoked one. */
const REVOCABLE_RUNS = 3;

export type TakenBase = Pick<TrackedRun, "baseline" | "checks" | "inherits" | "ref">;

const isRecent = ({ id }: TrackedRun) => Date.now() - timeOfId(id) < REFUSAL_DAYS * 86_400_000;

function mayHoldRefusal(tracked: TrackedRun): boolean {
  const { ended, inherits, handed_on } = tracked;
  return isRecent(tracked) && !handed_on && (ended?.refused === true || inherits.length > 0);
}

/** The working folder as it is, or `ref`, without whatever earlier runs have left there unsigned. */
export async function takeBase(calls: EvidenceCalls, checkout: Checkout, ref?: string): Promise<TakenBase> {
  const earlier = (await knownRuns(calls, checkout)).map(({ tracked }) => tracked).reverse();
  const unsigned = earlier.filter(({ started, handed_on }) => started && !handed_on);
  const inherit = await Promise.all(
    // What has changed since a run ended, perhaps weeks ago, is not that run's.
    unsigned.map(({ baseline, ended }) =>
      baseline.turnOpen && !ended ? endTurn(checkout, baseline) : { ...baseline, turnOpen: false },
    ),
  );
  const { baseline, inherited } = await startBaseline(checkout, { ref, inherit });
  const taken = unsigned.filter((_, index) => inherited[index]);
  const revocable = earlier.filter((tracked) => tracked.unsigned && isRecent(tracked)).slice(-REVOCABLE_RUNS);
  for (const tracked of earlier) {
    if (!tracked.ended || taken.includes(tracked) || mayHoldRefusal(tracked)) continue;
    if (!revocable.includes(tracked)) forgetTracked(checkout, tracked);
    else if (!tracked.handed_on) saveTracked(checkout, { ...tracked, handed_on: true });
  }
  const inherits = [...new Set(taken.toReversed().flatMap(({ id, inherits }) => [id, ...inherits]))];
  return {
    baseline,
    checks: readAllowances(checkout).checks,
    inherits: inherits.slice(0, LIMITS.inheritedRuns),
    ref,
  };
}

/** From here on the checkout's changes are this run's, whether or not the server can be told at once. */
export function markStarted(checkout: Checkout, tracked: TrackedRun): TrackedRun {
  if (tracked.started) return tracked;
  const started = saveTracked(checkout, { ...tracked, started: true });
  for (const earlier of tracked.inherits.flatMap((id) => readTracked(checkout, id) ?? []))
    saveTracked(checkout, { ...earlier, handed_on: true });
  return started;
}

/** The server takes a run's base once, so this may be sent again. */
export async function sendBase(
  calls: EvidenceCalls,
  checkout: Checkout,
  tracked: TrackedRun,
): Promise<WorkView> {
  const { id, baseline, checks, inherits, carried } = markStarted(checkout, tracked);
  return calls.setBase(id, {
    base: { ...(await describeCheckout(checkout)), tree: baseline.base },
    checks,
    inherits,
    carried,
  });
}

/** What changes from here until the agent's next turn is not its work. */
export async function closeTurn(checkout: Checkout, id: string): Promise<void> {
  const tracked = readTracked(checkout, id);
  if (tracked) saveTracked(checkout, { ...tracked, baseline: await endTurn(checkout, tracked.baseline) });
}
