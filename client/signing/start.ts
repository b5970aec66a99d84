import { hasCode } from "@/client/error";
import { endTurn, startBaseline } from "@/client/evidence/baseline";
import { type Checkout, describeCheckout } from "@/client/evidence/checkout";
import type { RunView } from "@/server/features/runs/wire";
import type { WorkView } from "@/server/features/work/wire";
import { LIMITS } from "@/server/protocol/limits";
import { hasEnded } from "@/server/protocol/run/state";
import { readAllowances } from "./allowances";
import type { EvidenceCalls } from "./calls";
import { forgetTracked, readTracked, saveTracked, type TrackedRun, trackedRuns } from "./tracked-runs";

export type Calls = EvidenceCalls & { getRun(id: string): Promise<RunView> };

/** `run` is undefined where this server does not have it: it was purged, or is another server's. */
export type KnownRun = { tracked: TrackedRun; run: RunView | undefined; isOpen: boolean };

export function withRuns(calls: Calls, runs: TrackedRun[]): Promise<KnownRun[]> {
  return Promise.all(
    runs.map(async (tracked) => {
      const run = await calls
        .getRun(tracked.id)
        .catch((error) => (hasCode(error, "not_found") ? undefined : Promise.reject(error)));
      return { tracked, run, isOpen: run !== undefined && !hasEnded(run) };
    }),
  );
}

export type TakenBase = Pick<TrackedRun, "baseline" | "checks" | "inherits">;

/** The working folder as it is, or `ref`, without whatever earlier runs have left there unsigned. */
export async function takeBase(calls: Calls, checkout: Checkout, ref?: string): Promise<TakenBase> {
  const earlier = await withRuns(
    calls,
    trackedRuns(checkout).filter(({ settled }) => !settled),
  );
  const unsigned = earlier
    .filter(({ tracked, run }) => tracked.started && run?.status !== "completed")
    .toReversed();
  const inherit = await Promise.all(
    // What has changed since a run ended, perhaps weeks ago, is not that run's.
    unsigned.map(({ tracked: { baseline }, isOpen }) =>
      isOpen && baseline.turnOpen ? endTurn(checkout, baseline) : baseline,
    ),
  );
  const { baseline, inherited } = await startBaseline(checkout, { ref, inherit });
  const taken = unsigned.filter((_, index) => inherited[index]).map(({ tracked }) => tracked);
  for (const { tracked, isOpen } of earlier)
    if (!isOpen && !taken.includes(tracked)) forgetTracked(checkout, tracked);
  const inherits = [...new Set(taken.toReversed().flatMap(({ id, inherits }) => [id, ...inherits]))];
  return {
    baseline,
    checks: readAllowances(checkout).checks,
    inherits: inherits.slice(0, LIMITS.inheritedRuns),
  };
}

/** From here on the checkout's changes are this run's, whether or not the server can be told at once. */
export function markStarted(checkout: Checkout, tracked: TrackedRun): TrackedRun {
  if (tracked.started) return tracked;
  const started = saveTracked(checkout, { ...tracked, started: true });
  for (const id of tracked.inherits) settle(checkout, id);
  return started;
}

export function settle(checkout: Checkout, id: string): void {
  const tracked = readTracked(checkout, id);
  if (tracked) saveTracked(checkout, { ...tracked, settled: true });
}

/** The server takes a run's base once, so this may be sent again. */
export async function sendBase(calls: Calls, checkout: Checkout, tracked: TrackedRun): Promise<WorkView> {
  const { id, baseline, checks, inherits } = markStarted(checkout, tracked);
  return calls.setBase(id, {
    base: { ...(await describeCheckout(checkout)), tree: baseline.base },
    checks,
    inherits,
  });
}

/** What changes from here until the agent's next turn is not its work. */
export async function closeTurn(checkout: Checkout, id: string): Promise<void> {
  const tracked = readTracked(checkout, id);
  if (tracked) saveTracked(checkout, { ...tracked, baseline: await endTurn(checkout, tracked.baseline) });
}
