import type { Evidence, Sign } from "@/server/protocol/work/evidence";
import { boundSigns, describeEdits, FIND_RENAMES, SHARED } from "./change";
import type { Checkout } from "./checkout";
import { type Baseline, look } from "./look";
import { shownPath } from "./paths";
import { sourceSigns } from "./source-signs";
import { diffTrees, type Edit, withoutRenames } from "./trees";

/** Whose the changed files are, by their shown paths. */
export type Ownership = {
  /** It edited these itself. */
  own: Set<string>;
  /** Others edited these meanwhile. */
  others: Set<string>;
  /** A change that nobody is known to have made is its own too. */
  ownsRest: boolean;
};

/** One sub-agent's part of the work, from one tree to another, or to now. What may be sent is still for the run's base to say. */
export async function readPartOfChange(
  checkout: Checkout,
  earlier: Baseline,
  { from, to }: { from: string; to?: string },
  { own, others, ownsRest }: Ownership,
): Promise<Evidence> {
  const { baseline, now, change } = await look(checkout, { ...earlier, turnOpen: true });
  const result = to ?? now.tree;
  const [since, before] = await Promise.all([
    diffTrees(checkout, from, result, ...FIND_RENAMES),
    diffTrees(checkout, baseline.base, from),
  ]);
  // The whole change leaves out what came in by a pull.
  const agents = new Set(change.map(({ path }) => path));
  const isOwn = ({ path }: Edit) =>
    own.has(shownPath(path)) || (ownsRest && agents.has(path) && !others.has(shownPath(path)));
  const added = new Set(before.flatMap((edit) => (edit.before ? [] : edit.path)));
  const { files, files_left_out } = await describeEdits(
    checkout,
    { ...baseline, inherited: [] },
    since.filter((edit) => withoutRenames(edit).some(isOwn)),
    (edit) => (added.has(edit.path) ? { ...edit, before: null } : edit),
  );
  const shared = files.flatMap(({ path }): Sign[] =>
    others.has(path) ? [{ kind: "shared_edit", path, detail: SHARED }] : [],
  );
  const signs = boundSigns([...files.flatMap(sourceSigns), ...shared]);
  return { base: from, result, files, files_left_out, checks: [], signs };
}
