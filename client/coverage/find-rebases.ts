import pLimit from "p-limit";
import type { Checkout } from "@/client/evidence/checkout";
import type { Attempts, KnownAttempt, Usable } from "./attempts";
import { Chains, type Rebase } from "./chains";
import type { FileAt } from "./file-history";
import { type ChangedFile, FileRebases } from "./file-rebases";

/** How many of a file's earlier versions are tried. Most rebases are short, so it widens step by step. */
const WIDTHS = [1, 8, 32, 64, 100];
const FILES_AT_ONCE = 4;

/** Searches all files side by side, so that their guesses go to the server together. */
export class RebaseFinder {
  readonly found: Rebase[] = [];
  private readonly searches = new Map<ChangedFile, FileRebases>();

  constructor(
    private readonly checkout: Checkout,
    private readonly attempts: Attempts,
  ) {}

  chains(usable: Usable = () => true): Chains<KnownAttempt> {
    return new Chains(this.attempts.all.filter(usable), this.found);
  }

  /** Looks until each file has a chain of `usable` attempts, or nothing more is found. */
  async find(files: ChangedFile[], usable: Usable): Promise<void> {
    const searches = files.map(
      (file) => this.searches.get(file) ?? new FileRebases(this.checkout, this.attempts, file),
    );
    for (const search of searches) this.searches.set(search.file, search);
    for (const width of WIDTHS)
      await this.tryBases(searches, usable, (search, chains) => search.olderBases(chains).slice(0, width));
    const all = this.chains();
    await this.tryBases(searches, usable, (search, chains) => search.mergedParents(chains, all));
  }

  private async tryBases(
    searches: FileRebases[],
    usable: Usable,
    basesOf: (search: FileRebases, chains: Chains<KnownAttempt>) => FileAt[] | Promise<FileAt[]>,
  ): Promise<void> {
    const inTurn = pLimit(FILES_AT_ONCE);
    for (;;) {
      const chains = this.chains(usable);
      const open = searches.filter(({ file }) => file.history.length > 1 && !chains.chainOf(file.step));
      const guesses = await inTurn.map(open, async (search) =>
        search.guess(chains, await basesOf(search, chains)),
      );
      const results = guesses.flat().map(({ path, version }) => ({ path, version }));
      if (results.length === 0) return;
      await this.attempts.search({ results, bases: open.flatMap(({ file }) => file.history) });
      const all = this.chains();
      this.found.push(...(await inTurn.map(open, (search) => search.prove(all))).flat());
    }
  }
}
