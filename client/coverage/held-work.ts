import pLimit from "p-limit";
import { describeEdits } from "@/client/evidence/change";
import { shownPath } from "@/client/evidence/paths";
import { blobOf } from "@/client/evidence/trees";
import { type KnownAttempt, wasSigned } from "./attempts";
import { goalOf, versionName } from "./chains";
import type { CoverFinder } from "./cover-finder";
import { type Shared, workSharedWith } from "./shares-work";

export type Held = Shared & { attempt: KnownAttempt };

export const CALLS_AT_ONCE = 8;

/** Those of these attempts whose work the change holds. The diffs are compared here, so no code is sent. */
export async function heldAmong(
  { checkout, range, attempts }: CoverFinder,
  candidates: KnownAttempt[],
): Promise<Held[]> {
  const touched = new Set(
    candidates.flatMap(({ steps }) => steps.flatMap(({ path, after }) => [path, blobOf(after) ?? path])),
  );
  const edits = range.edits.filter(({ path, renamedFrom = path, after }) =>
    [shownPath(path), shownPath(renamedFrom), blobOf(after) ?? ""].some((name) => touched.has(name)),
  );
  if (edits.length === 0) return [];
  const sharedWith = workSharedWith((await describeEdits(checkout, edits, async () => () => null)).files);
  const held = await pLimit(CALLS_AT_ONCE).map(candidates, async (attempt) => {
    const shared = sharedWith(await attempts.filesOf(attempt));
    return shared ? { ...shared, attempt } : [];
  });
  return held.flat();
}

/** Work in the change that a person refused or revoked, and that no person has signed since. No model overrules that. */
export async function refusedWork(finder: CoverFinder): Promise<Held[]> {
  const { all } = finder.attempts;
  const held = await heldAmong(
    finder,
    all.filter(({ standing }) => standing === "refused" || standing === "revoked"),
  );
  if (held.length === 0) return [];

  const chains = finder.chains(wasSigned);
  const routes = finder.steps.flatMap((step) => chains.routesTo(goalOf(step)));
  const onTheWay = new Set(routes.map(({ state }) => versionName(state.path, state.version)));
  const changed = new Set(finder.steps.map(({ path }) => path));
  const byPeople = all.filter(
    (attempt) =>
      wasSigned(attempt) &&
      attempt.signers.some(({ kind }) => kind === "person") &&
      attempt.steps.every(({ path, after }) => onTheWay.has(versionName(path, after)) || !changed.has(path)),
  );
  return held.filter(
    ({ attempt, paths }) =>
      !byPeople.some(
        ({ decided_at, steps }) =>
          decided_at > attempt.decided_at && steps.some(({ path }) => paths.includes(path)),
      ),
  );
}
