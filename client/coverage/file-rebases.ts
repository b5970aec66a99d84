import type { Checkout } from "@/client/evidence/checkout";
import { isRegular, type Version } from "@/client/evidence/trees";
import type { Attempts, KnownAttempt } from "./attempts";
import { type Chains, type FileState, goalOf, type Rebase, type Route, type Step, stateName } from "./chains";
import type { FileAt } from "./file-history";
import { FileMerger } from "./file-merger";

// After a rebase, git no longer has the version that was signed. So the base branch's own changes are taken out of
// the file again. If that gives a signed version, and merging them back in gives this one, the rebase was clean.

/** A changed file. `history` is that of the file it came from, from the base back. */
export type ChangedFile = { step: Step; history: FileAt[]; renamedFrom?: Step };

/** The file may have been `version` at `path` on the base `older`, before it was rebased onto `newer`. */
export type Guess = { path: string; version: string; older: FileAt; newer: FileAt; to: FileState };

type AnyChains = Chains<KnownAttempt>;

const MOST_PARENTS = 10;

/** The search for the rebases of one file. It makes no merge twice. */
export class FileRebases {
  private readonly merger: FileMerger;
  /** For each state that a rebase starts from, the version of the base branch that it was on. */
  private readonly bases = new Map<string, FileAt>();
  private readonly tried = new Set<string>();
  private unproved: Guess[] = [];

  constructor(
    checkout: Checkout,
    private readonly attempts: Attempts,
    readonly file: ChangedFile,
  ) {
    this.merger = new FileMerger(checkout);
  }

  /** The versions that the branch may have started from, the likeliest first. */
  olderBases(chains: AnyChains): FileAt[] {
    const { history } = this.file;
    const merged = new Set<Version>(history.map(({ version }) => version));
    const isLeft = ({ path, version }: FileAt) =>
      chains.stepsFrom(path, version).some(({ step }) => !merged.has(step.after));
    const possible = history.slice(1, history.findLastIndex(isLeft) + 1);
    return [...possible.filter(isLeft), ...possible.filter((each) => !isLeft(each))];
  }

  /** For a stacked branch: versions that its parent's work left, and that the base has taken in with other changes. */
  async mergedParents(usable: AnyChains, all: AnyChains): Promise<FileAt[]> {
    const [base, ...earlier] = this.file.history;
    if (!base) return [];
    type Reached = FileAt & { root: FileAt; by?: KnownAttempt; from?: Reached };
    const reached = new Map<Version, Reached>(earlier.map((root) => [root.version, { ...root, root }]));
    for (const from of reached.values())
      for (const { step, work } of all.stepsFrom(from.path, from.version))
        if (isRegular(step.after) && !reached.has(step.after))
          reached.set(step.after, { path: from.path, version: step.after, root: from.root, by: work, from });

    const recover = async ({ version, path, by, from }: Reached): Promise<boolean> => {
      await this.merger.load([version]);
      if (!this.merger.has(version) && by && from && (await recover(from)))
        this.merger.patch(from.version, await this.attempts.diffOf(by, path), "forward");
      return this.merger.has(version);
    };
    const built = [...reached.values()].filter(
      ({ by, path, version }) => by && usable.stepsFrom(path, version).length > 0,
    );
    built.sort((left, right) => (right.by?.created_at ?? "").localeCompare(left.by?.created_at ?? ""));
    const parents: FileAt[] = [];
    for (const parent of built.slice(0, MOST_PARENTS)) {
      await this.merger.load([base.version, parent.root.version]);
      if (
        (await recover(parent)) &&
        (await this.merger.merge(parent.root.version, parent.version, base.version)) === base.version
      )
        parents.push({ path: parent.path, version: parent.version });
    }
    return parents;
  }

  /** At the file's present version, and wherever a route to it breaks off. Gives the guesses that are new. */
  async guess(chains: AnyChains, olders: FileAt[]): Promise<Guess[]> {
    const { step, history, renamedFrom } = this.file;
    const ends = chains
      .routesTo(goalOf(step))
      .filter(({ state, next }) => !next || !chains.leadsTo(state.path, state.version));
    const guesses: Guess[] = [];
    for (const end of ends) {
      const [to, newer] = [end.state, this.baseOn(end)];
      const nameOf = (older: FileAt) => [stateName(to), older.version, older.path].join();
      const isOlder = (older: FileAt) =>
        newer && (!history.includes(older) || history.indexOf(older) > history.indexOf(newer));
      const untried = olders.filter((older) => isOlder(older) && !this.tried.has(nameOf(older)));
      if (!newer || untried.length === 0) continue;
      await this.merger.load([to.version, newer.version, ...untried.map(({ version }) => version)]);
      if (!(await this.recover(end))) continue;
      for (const older of untried) {
        this.tried.add(nameOf(older));
        const undone = await this.merger.merge(newer.version, older.version, to.version);
        // The base branch may have taken in a part of the signed change, and then the file is as it was signed.
        const versions = new Set(
          [undone, end.next ? null : to.version].filter((version) => typeof version === "string"),
        );
        const path = renamedFrom ? step.path : older.path;
        guesses.push(...[...versions].map((version) => ({ path, version, older, newer, to })));
      }
    }
    this.unproved.push(...guesses);
    return guesses;
  }

  /** Of the guesses that some work leads to, those that hold. */
  async prove(all: AnyChains): Promise<Rebase[]> {
    const { renamedFrom } = this.file;
    const rebases: Rebase[] = [];
    for (const { path, version, older, newer, to } of this.unproved.splice(0)) {
      const from = { path, base: renamedFrom ? null : older.version, version };
      // To find that a file is as it was signed, it must have been signed from that base.
      const isLikely = version === to.version ? all.chainTo(from) : all.leadsTo(path, version);
      if (!isLikely) {
        if (version !== to.version) this.merger.forget([version, older.version]);
        continue;
      }
      await this.merger.load([older.version, newer.version]);
      if ((await this.merger.merge(older.version, version, newer.version)) !== to.version) continue;
      this.bases.set(stateName(from), older);
      rebases.push({ from, to });
      if (renamedFrom)
        rebases.push({
          from: { path: older.path, base: older.version, version: null },
          to: goalOf(renamedFrom),
        });
    }
    return rebases;
  }

  private baseOn(route: Route<KnownAttempt>): FileAt | undefined {
    let move = route;
    while (move.by && move.next) move = move.next;
    return move.next ? this.bases.get(stateName(move.state)) : this.file.history[0];
  }

  /** A version that a squash has dropped is made again, by undoing the diffs that came after it. */
  private async recover({ state, by, next }: Route<KnownAttempt>): Promise<boolean> {
    await this.merger.load([state.version]);
    if (!this.merger.has(state.version) && by && next && (await this.recover(next)))
      this.merger.patch(next.state.version, await this.attempts.diffOf(by, state.path), "back");
    return this.merger.has(state.version);
  }
}
