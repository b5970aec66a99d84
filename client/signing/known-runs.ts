import { hasCode } from "@/client/error";
import { withoutSigned } from "@/client/evidence/baseline";
import type { Checkout } from "@/client/evidence/checkout";
import type { WorkView } from "@/server/features/work/wire";
import { hasEnded } from "@/server/protocol/run/state";
import type { EvidenceCalls } from "./calls";
import { readTracked, saveTracked, type TrackedRun, trackedRuns } from "./tracked-runs";

/** `open` is there for a run that has not ended. */
export type KnownRun = { tracked: TrackedRun; open?: WorkView };

/** `work` is undefined where this server does not have the run: it was purged, or is another server's. */
export async function noteEnd(
  checkout: Checkout,
  tracked: TrackedRun,
  work: WorkView | undefined,
): Promise<TrackedRun> {
  if (tracked.ended) return tracked;
  const { base, result } = work?.signature ?? {};
  // Trees that were taken on another machine are not here, and then all of the work stays unsigned.
  const remaining =
    base && result && (await withoutSigned(checkout, tracked.baseline, base, result).catch(() => null));
  const refused = Boolean(work?.refused) && !work?.signature;
  const unsigned = {
    baseline: tracked.baseline,
    inherits: tracked.inherits,
    revocations: work?.revocations.length ?? 0,
  };
  const signed = remaining && { baseline: remaining, inherits: [], unsigned, revoked: false };
  return saveTracked(checkout, { ...tracked, ...signed, ended: { refused } });
}

/** For a question whose answer can wait. */
export const ONCE = { retrySeconds: 0, answerSeconds: 3 };

/** What this machine remembers of a run. If its signature has been revoked, that work is unsigned again. */
export function trackedFor(checkout: Checkout, work: WorkView): TrackedRun | undefined {
  const tracked = readTracked(checkout, work.id);
  if (!tracked?.unsigned || tracked.unsigned.revocations === work.revocations.length) return tracked;
  const { baseline, inherits } = tracked.unsigned;
  return saveTracked(checkout, {
    ...tracked,
    baseline,
    inherits,
    ended: undefined,
    unsigned: undefined,
    handed_on: false,
    revoked: true,
  });
}

/** This checkout's runs, newest first. Only those that were open or signed at the last look are asked about. */
export function knownRuns(calls: EvidenceCalls, checkout: Checkout): Promise<KnownRun[]> {
  return Promise.all(
    trackedRuns(checkout).map(async (known) => {
      if (known.ended && !known.unsigned) return { tracked: known };
      const work = await calls
        .getWork(known.id, {}, known.ended && ONCE)
        .catch((error) => (known.ended || hasCode(error, "not_found") ? undefined : Promise.reject(error)));
      const tracked = (work && trackedFor(checkout, work)) ?? known;
      return work && !hasEnded(work.run)
        ? { tracked, open: work }
        : { tracked: await noteEnd(checkout, tracked, work) };
    }),
  );
}

/** A run whose work a later one has taken over is left to the person that it waits for. */
export function underWay(known: KnownRun[]): WorkView[] {
  return known.flatMap(({ open, tracked }) => (open && tracked.started && !tracked.handed_on ? open : []));
}
