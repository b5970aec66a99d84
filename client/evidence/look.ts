import type { Checkout } from "./checkout";
import { type Beginning, editsOf, listCommits } from "./commits";
import type { Filters } from "./filters";
import { type Foreign, moveBase } from "./foreign";
import { type Hidden, hidden, type OuterRules } from "./hidden";
import { type History, madeHere, type Position, readHistory } from "./history";
import { findIncoming } from "./incoming";
import { byPath } from "./merge";
import type { RawPath } from "./paths";
import { type Snapshot, takeSnapshot } from "./snapshot";
import { diffTrees, type Edit, editTree, type Version, withoutRenames } from "./trees";

/** Plain JSON, which is kept between processes. */
export type Baseline = {
  /** The tree of the working folder as it would be without the agent's work. */
  base: string;
  /** The tree at the last look. */
  seen: string;
  turnOpen: boolean;
  began: Beginning;
  position: Position;
  /** The filters that may run. */
  filters: Filters;
  rules: OuterRules;
  /** The .gitignore and .gitattributes files of the first base. Finding them reads the whole tree. */
  ruleFiles: { tree: string; files: [RawPath, Version][] };
  /** The agent's changes at this look and at earlier ones, from the oldest. */
  known: Edit[];
  /** The commits made here, each with whether that was in one of the agent's turns. */
  commits: Record<string, boolean>;
  /** The keys of the hidden places at the last look, and of those that are not the agent's doing. */
  hidden: { seen: string[]; excused: string[] };
  inherited: RawPath[];
  /** Whether an earlier run's work could not be read, and so was not inherited. */
  inheritanceLost: boolean;
  shared: RawPath[];
  writtenByChecks: RawPath[];
};

export type View = Snapshot & History;

const KNOWN_FOR_EACH_FILE = 8;

export async function view(checkout: Checkout, since: number, filters?: Filters): Promise<View> {
  const [files, history] = await Promise.all([takeSnapshot(checkout, filters), readHistory(checkout, since)]);
  const stashes: Hidden[] = history.reflog
    .filter(({ ref }) => ref === "refs/stash")
    .map(({ commit, action }) =>
      hidden(null, `A stash was made, and is left out: ${Buffer.from(action, "latin1")}`, commit),
    );
  return { ...files, ...history, hidden: [...files.hidden, ...stashes] };
}

/** Takes the hidden places that are new since the last look as someone else's doing. */
export function excuseHidden({ hidden }: Baseline, places: Hidden[]): Baseline["hidden"] {
  const [before, seen] = [new Set(hidden.seen), places.map(({ key }) => key)];
  return { seen, excused: [...new Set([...hidden.excused, ...seen.filter((key) => !before.has(key))])] };
}

function remember(known: Edit[], edits: Edit[]): Edit[] {
  const current = new Map(edits.map(({ path, after }) => [path, after]));
  const earlier = known.filter(({ path, after }) => current.get(path) !== after);
  return [...byPath([...earlier, ...edits]).values()].flatMap((versions) =>
    versions.slice(-KNOWN_FOR_EACH_FILE),
  );
}

/** All that changed between two turns, but for the agent's files that were only moved. */
async function changedMeanwhile(checkout: Checkout, baseline: Baseline, now: View): Promise<Foreign> {
  const edits = await diffTrees(checkout, baseline.seen, now.tree);
  const agents = new Set(baseline.known.map(({ path, after }) => `${after} ${path}`));
  const moved = new Set(
    edits
      .filter(({ path, before, after }) => !after && agents.has(`${before} ${path}`))
      .map(({ before }) => before),
  );
  const [{ head }, last] = [now.position, baseline.position.head];
  // The agent may have left commits on a branch that the user has now merged.
  const entered = head && head !== last ? await listCommits(checkout, [head], last ? [last] : []) : [];
  return {
    edits: edits.filter(({ before, after }) => before || !moved.has(after)),
    committed: await editsOf(
      checkout,
      entered.filter(({ id }) => baseline.commits[id]),
    ),
  };
}

/** A file that a check wrote stops being set aside once someone changes or deletes it. */
async function releaseWritten(checkout: Checkout, baseline: Baseline, tree: string) {
  const written = new Set(baseline.writtenByChecks);
  const edits = written.size > 0 ? await diffTrees(checkout, baseline.seen, tree) : [];
  const released = edits.filter(({ path }) => written.delete(path));
  const fromBase = new Map(baseline.turnOpen ? released.map(({ path }) => [path, null]) : []);
  return { base: await editTree(checkout, baseline.base, fromBase), writtenByChecks: [...written] };
}

/** Brings a baseline up to now. In an open turn, only what is provably another's moves the base; otherwise all does. */
export async function advance(checkout: Checkout, baseline: Baseline, now: View, ...diffOptions: string[]) {
  const { turnOpen } = baseline;
  const commits = {
    ...Object.fromEntries(madeHere(now.reflog).map((id) => [id, turnOpen])),
    ...baseline.commits,
  };
  const foreign = turnOpen
    ? await findIncoming(checkout, baseline, now, Object.keys(commits))
    : await changedMeanwhile(checkout, baseline, now);
  const released = await releaseWritten(checkout, baseline, now.tree);
  const { base, shared } = await moveBase(checkout, released.base, foreign, baseline.known);
  const change = await diffTrees(checkout, base, now.tree, ...diffOptions);
  const edits = change.flatMap(withoutRenames);
  const changed = new Set(edits.map(({ path }) => path));
  const excused = excuseHidden(baseline, now.hidden);
  const rulesAreTheirs =
    !turnOpen && baseline.hidden.seen.every((key) => baseline.hidden.excused.includes(key));
  const advanced: Baseline = {
    ...baseline,
    base,
    seen: now.tree,
    position: now.position,
    rules: rulesAreTheirs ? withRules(baseline.rules, now.rules) : baseline.rules,
    known: remember(baseline.known, edits),
    commits,
    hidden: turnOpen ? { ...baseline.hidden, seen: excused.seen } : excused,
    shared: [...new Set([...baseline.shared, ...shared])].filter((path) => changed.has(path)),
    writtenByChecks: released.writtenByChecks,
  };
  return { baseline: advanced, change };
}

/** The agent may have deleted a file of rules, so the earlier ones stay. */
function withRules(earlier: OuterRules, now: OuterRules): OuterRules {
  return { ...now, files: [...new Map([...earlier.files, ...now.files])] };
}

export async function look(checkout: Checkout, baseline: Baseline, ...diffOptions: string[]) {
  const now = await view(checkout, baseline.began.time, baseline.filters);
  return { now, ...(await advance(checkout, baseline, now, ...diffOptions)) };
}
