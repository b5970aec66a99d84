import type { Evidence, Sign } from "@/server/protocol/work/evidence";
import { boundSigns, describeEdits, FIND_RENAMES, SHARED } from "./change";
import type { Checkout } from "./checkout";
import { type Baseline, look } from "./look";
import { byPath } from "./merge";
import { shownPath } from "./paths";
import { sourceSigns } from "./source-signs";
import { diffTrees, type Edit, withoutRenames } from "./trees";
import { unreadUnder } from "./unread";

/** Whose the changed files are, by their shown paths. */
export type Ownership = {
  /** It edited these itself. */
  own: Set<string>;
  /** Others edited these meanwhile. */
  others: Set<string>;
  /** A change that nobody is known to have made is its own too. */
  ownsRest: boolean;
};

export type Workplace = { checkout: Checkout; baseline: Baseline };

/**
 * One sub-agent's part of the work, from one tree to another, or to now. It works in `place`, which may be another
 * worktree than the run's. Whatever the whole change would leave unread stays so.
 */
export async function readPartOfChange(
  place: Workplace,
  run: Workplace,
  { from, to }: { from: string; to?: string },
  { own, others, ownsRest }: Ownership,
): Promise<Evidence> {
  const { checkout } = place;
  const { baseline, now, change } = await look(
    checkout,
    { ...place.baseline, turnOpen: true },
    ...FIND_RENAMES,
  );
  const result = to ?? now.tree;
  const [since, before] = await Promise.all([
    diffTrees(checkout, from, result, ...FIND_RENAMES),
    diffTrees(checkout, baseline.base, from, ...FIND_RENAMES),
  ]);
  // The whole change leaves out what came in by a pull.
  const agents = new Set(change.flatMap(withoutRenames).map(({ path }) => path));
  const isOwn = ({ path }: Edit) =>
    own.has(shownPath(path)) || (ownsRest && agents.has(path) && !others.has(shownPath(path)));

  const related = byPath([...change, ...before]);
  const withOrigins = (edit: Edit) => [
    edit,
    ...withoutRenames(edit).flatMap(({ path }) => related.get(path) ?? []),
  ];
  const ruleSets = [
    unreadUnder(checkout, baseline),
    ...(place === run ? [] : [unreadUnder(run.checkout, run.baseline, checkout.root)]),
  ];
  const { files, files_left_out } = await describeEdits(
    checkout,
    since.filter((edit) => withoutRenames(edit).some(isOwn)),
    async (edits) => {
      const judges = await Promise.all(ruleSets.map((among) => among(edits.flatMap(withOrigins))));
      return (edit) => judges.flatMap((unreadOf) => withOrigins(edit).map(unreadOf)).find(Boolean) ?? null;
    },
  );
  const shared = files.flatMap(({ path }): Sign[] =>
    others.has(path) ? [{ kind: "shared_edit", path, detail: SHARED }] : [],
  );
  const signs = boundSigns([...files.flatMap(sourceSigns), ...shared]);
  return { base: from, result, files, files_left_out, checks: [], signs };
}
