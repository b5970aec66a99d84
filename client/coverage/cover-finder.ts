import type { Checkout } from "@/client/evidence/checkout";
import { shownPath } from "@/client/evidence/paths";
import { type Edit, isRegular, listTree, type Version, withoutRenames } from "@/client/evidence/trees";
import { type AttemptSource, Attempts, type KnownAttempt, type Usable } from "./attempts";
import { type Chains, type Change, type Cover, cover, isCovered, type Step } from "./chains";
import { type FileAt, readFileHistories } from "./file-history";
import type { ChangedFile } from "./file-rebases";
import { RebaseFinder } from "./find-rebases";
import type { Range } from "./range";

const stepOf = ({ path, before, after }: Edit): Step => ({ path: shownPath(path), before, after });
const stepsIn = (edit: Edit) => withoutRenames(edit).map(stepOf);

/** Finds the attempts that make up a change. It looks no further than it must, and remembers what it has found. */
export class CoverFinder {
  readonly attempts: Attempts;
  readonly steps: Step[];
  private readonly rebases: RebaseFinder;
  private first?: Promise<unknown>;
  private files?: Promise<ChangedFile[]>;
  private tree?: Map<string, Version>;

  constructor(
    readonly checkout: Checkout,
    readonly range: Range,
    source: AttemptSource,
  ) {
    this.attempts = new Attempts(checkout, source);
    this.rebases = new RebaseFinder(checkout, this.attempts);
    this.steps = range.edits.flatMap(stepsIn);
  }

  async cover(usable: Usable): Promise<Cover<KnownAttempt>> {
    this.first ??= this.attempts.search({
      results: this.versions("after"),
      bases: this.versions("before"),
      refusals: true,
    });
    await this.first;
    let found = await this.coverNow(usable);
    if (isCovered(found)) return found;

    await this.rebases.find(await this.lookBack(), usable);
    found = await this.coverNow(usable);
    // Later work may have taken such a step back.
    const followed = () => found.leftOut.map(({ step: { path, after } }) => ({ path, version: after }));
    while (found.leftOut.length > 0 && (await this.attempts.search({ bases: followed(), onward: true })))
      found = await this.coverNow(usable);
    return found;
  }

  chains(usable: Usable): Chains<KnownAttempt> {
    return this.rebases.chains(usable);
  }

  /** Reads the changed files' history, and finds the attempts that started from any version in it. */
  lookBack(): Promise<ChangedFile[]> {
    this.files ??= this.readChangedFiles().then(async (files) => {
      await this.attempts.search({
        bases: [...this.versions("before"), ...files.flatMap(({ history }) => history.slice(1))],
        onward: true,
      });
      return files;
    });
    return this.files;
  }

  private versions(side: "before" | "after") {
    return this.steps.map((step) => ({ path: step.path, version: step[side] }));
  }

  private async readChangedFiles(): Promise<ChangedFile[]> {
    const { base, edits } = this.range;
    const origins = edits.flatMap(({ path, renamedFrom = path, before }): FileAt[] =>
      isRegular(before) ? [{ path: shownPath(renamedFrom), version: before }] : [],
    );
    const histories =
      base && origins.length > 0 ? await readFileHistories(this.checkout, base, origins) : undefined;
    return edits.map((edit) => {
      const [first, second] = stepsIn(edit) as [Step, Step?];
      const history = histories?.get(first.path) ?? [];
      return second ? { step: second, renamedFrom: first, history } : { step: first, history };
    });
  }

  private async coverNow(usable: Usable): Promise<Cover<KnownAttempt>> {
    const attempts = this.attempts.all.filter(usable);
    const changed = new Set(this.steps.map(({ path }) => path));
    // Listing a large tree takes longer than all the rest, and most changes have no need of it.
    if (!this.tree && attempts.some(({ steps }) => steps.some(({ path }) => !changed.has(path)))) {
      const files = await listTree(this.checkout, this.range.tree);
      this.tree = new Map([...files].map(([path, version]) => [shownPath(path), version]));
    }
    const change: Change = { steps: this.steps, kept: (path) => this.tree?.get(path) ?? null };
    return cover(change, attempts, this.rebases.found);
  }
}
