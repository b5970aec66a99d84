import pLimit from "p-limit";
import type { Checkout } from "@/client/evidence/checkout";
import { applyEdit } from "@/client/evidence/merge";
import type { Attempts, KnownAttempt } from "./attempts";
import {
  Chains,
  type FileState,
  goalOf,
  type Rebase,
  type Route,
  type Step,
  stateName,
  versionName,
} from "./chains";
import type { FileAt } from "./file-history";
import { recoverVersion } from "./recover-version";

// After a rebase, git no longer has the version that was signed. So the base branch's own changes are taken out of
// the file again. If that gives a signed version, and merging them back in gives this one, the rebase was clean.

/** A changed file. `history` is that of the file it came from, from the base back. */
export type ChangedFile = { step: Step; history: FileAt[]; renamedFrom?: Step };

/** `version` may be what the file was on the base `older`, before it was rebased onto `newer`. */
type Guess = { file: ChangedFile; to: FileState; newer: FileAt; older: FileAt; version: string };

const MOST_MERGES = 5000;
const MERGES_AT_ONCE = 4;

export class RebaseFinder {
  readonly found: Rebase[] = [];
  /** For each state that a rebase starts from, the version of the base branch that it was on. */
  private readonly bases = new Map<string, FileAt>();
  private readonly guesses = new Map<string, Promise<Guess[]>>();
  private readonly tried = new Set<Guess>();
  private readonly inTurn = pLimit(MERGES_AT_ONCE);

  constructor(
    private readonly checkout: Checkout,
    private readonly attempts: Attempts,
  ) {}

  /** Looks until each file has a chain of `usable` attempts, or nothing more is found. */
  async find(files: ChangedFile[], usable: (attempt: KnownAttempt) => boolean): Promise<void> {
    const chainsNow = () => new Chains(this.attempts.all.filter(usable), this.found);
    for (let known = -1; known < this.found.length; ) {
      known = this.found.length;
      const [chains, depthOf] = [chainsNow(), this.depths(usable)];
      const open = files.filter((file) => depthOf(file) > 0 && !chains.chainOf(file.step));
      const made = await Promise.all(open.map((file) => this.guessAt(file, depthOf(file), chains)));
      const guesses = made.flat().filter((guess) => !this.tried.has(guess));
      if (guesses.length === 0) return;
      const results = guesses.map((guess) => ({ path: pathBefore(guess), version: guess.version }));
      await this.attempts.search(
        results,
        open.flatMap(({ history }) => history),
      );
      const after = chainsNow();
      const likely = guesses.filter((guess) => after.leadsTo(pathBefore(guess), guess.version));
      await Promise.all(likely.map((guess) => this.inTurn(() => this.prove(guess))));
    }
  }

  /** How far back in a file's history a rebase may have started: at the oldest version that unmerged work changed. */
  private depths(usable: (attempt: KnownAttempt) => boolean) {
    const afters = new Map<string, (string | null)[]>();
    for (const { path, before, after } of this.attempts.all.filter(usable).flatMap(({ steps }) => steps))
      afters.set(versionName(path, before), [...(afters.get(versionName(path, before)) ?? []), after]);
    return ({ history }: ChangedFile) =>
      history.findLastIndex(({ path, version }) =>
        afters
          .get(versionName(path, version))
          ?.some((after) => !history.some((each) => each.version === after)),
      );
  }

  /** At the file's present version, and wherever a route to it breaks off. */
  private async guessAt(file: ChangedFile, depth: number, chains: Chains<KnownAttempt>): Promise<Guess[]> {
    const ends = chains
      .routesTo(goalOf(file.step))
      .filter(({ state, next }) => !next || !chains.leadsTo(state.path, state.version));
    const guesses: Promise<Guess[]>[] = [];
    for (const end of ends) {
      const newer = this.baseOn(end, file);
      const olders = newer ? file.history.slice(file.history.indexOf(newer) + 1, depth + 1) : [];
      if (
        !newer ||
        olders.length === 0 ||
        !(await this.inTurn(() => recoverVersion(this.checkout, this.attempts, end)))
      )
        continue;
      for (const older of olders) {
        const name = [stateName(end.state), newer.version, older.version, older.path].join();
        if (!this.guesses.has(name) && this.guesses.size < MOST_MERGES)
          this.guesses.set(
            name,
            this.inTurn(() => this.guess({ file, to: end.state, newer, older })),
          );
        guesses.push(this.guesses.get(name) ?? Promise.resolve([]));
      }
    }
    return (await Promise.all(guesses)).flat();
  }

  private baseOn(route: Route<KnownAttempt>, { history }: ChangedFile): FileAt | undefined {
    let move = route;
    while (move.by && move.next) move = move.next;
    return move.next ? this.bases.get(stateName(move.state)) : history[0];
  }

  private async guess(about: Omit<Guess, "version">): Promise<Guess[]> {
    const { to, newer, older } = about;
    const undone = await applyEdit(
      this.checkout,
      { before: newer.version, after: older.version },
      to.version,
    );
    // The base branch may have taken in a part of the signed change, and then the file is as it was signed.
    const versions = new Set([undone, to.version].filter((version) => typeof version === "string"));
    return [...versions].map((version) => ({ ...about, version }));
  }

  private async prove(guess: Guess): Promise<void> {
    const { file, to, newer, older, version } = guess;
    this.tried.add(guess);
    if (
      (await applyEdit(this.checkout, { before: older.version, after: version }, newer.version)) !==
      to.version
    )
      return;
    const from = { path: pathBefore(guess), base: file.renamedFrom ? null : older.version, version };
    if (stateName(from) === stateName(to)) return;
    this.bases.set(stateName(from), older);
    this.found.push({ from, to });
    if (file.renamedFrom)
      this.found.push({
        from: { path: older.path, base: older.version, version: null },
        to: goalOf(file.renamedFrom),
      });
  }
}

/** The name that the file had on the branch, before the rebase. */
const pathBefore = ({ file, older }: Guess) => (file.renamedFrom ? file.step.path : older.path);
