import { listRuleFiles } from "./base-rules";
import { type Checkout, resolveName } from "./checkout";
import type { Filters } from "./filters";
import { readTips } from "./history";
import { inheritWork } from "./inherit";
import { type Baseline, look, view } from "./look";
import { shownPath } from "./paths";
import { sweepObjects, sweepScratch } from "./storage";
import { diffTrees, editTree } from "./trees";

export type { Baseline };

async function treeOf(checkout: Checkout, ref: string): Promise<string> {
  // In two steps, because a name such as ":/text" takes in whatever follows it.
  const id = ref.includes("\0") ? null : await resolveName(checkout, ref);
  const tree = id && (await resolveName(checkout, `${id}^{tree}`));
  if (tree) return tree;
  if (ref === "HEAD") return checkout.emptyTree;
  throw new Error(`There is no commit "${ref}" in ${checkout.root}.`);
}

/**
 * Starts from the working folder, or from `ref`, without the unsigned work of the runs to `inherit` from. `inherited`
 * says for each of them whether any of its work is still there.
 */
export async function startBaseline(
  checkout: Checkout,
  { ref, inherit = [], filters }: { ref?: string; inherit?: Baseline[]; filters?: Filters } = {},
): Promise<{ baseline: Baseline; inherited: boolean[] }> {
  sweepScratch(checkout.storage);
  if (inherit.length === 0) sweepObjects(checkout.store);
  const time = Math.floor(Date.now() / 1000);
  const named = ref === undefined ? undefined : await treeOf(checkout, ref);
  // A filter that an agent set up in an unsigned run is no more allowed in the next one.
  const [now, tips] = await Promise.all([
    view(checkout, time, filters ?? inherit[0]?.filters),
    readTips(checkout),
  ]);
  const { base, inherited, paths, lost } = await inheritWork(checkout, named ?? now.tree, inherit, now);
  const keys = now.hidden.map(({ key }) => key);
  const baseline: Baseline = {
    base,
    seen: now.tree,
    turnOpen: ref !== undefined,
    began: { time, tips },
    position: now.position,
    filters: now.filters,
    rules: inherit[inherited.indexOf(true)]?.rules ?? now.rules,
    ruleFiles: await listRuleFiles(checkout, base),
    known: await diffTrees(checkout, base, now.tree),
    commits: {},
    hidden: { seen: keys, excused: keys },
    inherited: paths,
    inheritanceLost: lost,
    shared: [],
    writtenByChecks: [],
  };
  return { baseline, inherited };
}

/** What changed since the turn was closed is not the agent's. */
export async function beginTurn(checkout: Checkout, baseline: Baseline): Promise<Baseline> {
  if (baseline.turnOpen) return baseline;
  return { ...(await look(checkout, baseline)).baseline, turnOpen: true };
}

/** Looks once more, and closes the turn. What changed since the last look counts as in an open turn. */
export async function endTurn(checkout: Checkout, baseline: Baseline): Promise<Baseline> {
  return { ...(await look(checkout, { ...baseline, turnOpen: true })).baseline, turnOpen: false };
}

/** Takes a signed change, from one tree to another, into the base. What is left is the agent's unsigned work. */
export async function withoutSigned(
  checkout: Checkout,
  baseline: Baseline,
  from: string,
  to: string,
): Promise<Baseline> {
  const signed = new Map((await diffTrees(checkout, from, to)).map(({ path, after }) => [path, after]));
  return {
    ...baseline,
    base: await editTree(checkout, baseline.base, signed),
    known: baseline.known.filter(({ path }) => !signed.has(path)),
  };
}

/** The files of these runs' work that are still in the working folder, and not on the default branch. */
export async function filesLeftBy(checkout: Checkout, baselines: Baseline[]): Promise<string[]> {
  const inherit = baselines.map((baseline) => ({ ...baseline, turnOpen: false }));
  return inherit.length > 0
    ? (await startBaseline(checkout, { inherit })).baseline.inherited.map(shownPath)
    : [];
}
