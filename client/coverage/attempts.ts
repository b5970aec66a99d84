import { fileVersion } from "@/client/evidence/change";
import type { Checkout } from "@/client/evidence/checkout";
import type { Version } from "@/client/evidence/trees";
import type { FoundAttempt, SearchInput, SearchResult } from "@/server/features/coverage/wire";
import { LIMITS } from "@/server/protocol/limits";
import type { FileChange, FileVersion } from "@/server/protocol/work/evidence";
import type { Signed } from "./chains";
import { sameRepository } from "./same-repository";

/** Where attempts are found: on a server, or in receipts, which hold no diffs. */
export type AttemptSource = {
  search(input: SearchInput): Promise<SearchResult>;
  filesOf?(attempt: FoundAttempt): Promise<FileChange[]>;
};

export type KnownAttempt = FoundAttempt & Signed;
export type Usable = (attempt: KnownAttempt) => boolean;
export const wasSigned: Usable = ({ standing }) => standing === "signed" || standing === "untrusted";

type Versions = { path: string; version: Version }[];
type Query = { results?: Versions; bases: Versions } & Partial<Pick<SearchInput, "onward" | "refusals">>;

const versionOf = (file: FileVersion | null): Version => file && `${file.mode} ${file.id}`;

/** The attempts in this repository that searches have found so far. */
export class Attempts {
  /** Newest first. */
  all: KnownAttempt[] = [];
  /** False once a search has had more than it could give. */
  complete = true;
  private readonly found = new Map<string, KnownAttempt>();
  private readonly files = new Map<KnownAttempt, Promise<FileChange[]>>();

  constructor(
    private readonly checkout: Checkout,
    private readonly source: AttemptSource,
  ) {}

  /** True where it found any that were not known. */
  async search({ results = [], bases, onward = false, refusals = false }: Query): Promise<boolean> {
    const sent = (versions: Versions) =>
      versions
        .slice(0, LIMITS.searchedVersions)
        .map(({ path, version }) => ({ path, version: fileVersion(version) }));
    const { items, complete } = await this.source.search({
      results: sent(results),
      bases: sent(bases),
      onward,
      refusals,
    });
    this.complete &&= complete && Math.max(results.length, bases.length) <= LIMITS.searchedVersions;
    const known = this.found.size;
    for (const attempt of items) {
      const name = `${attempt.run_id} ${attempt.attempt}`;
      const steps = attempt.files.map(({ path, before, after }) => ({
        path,
        before: versionOf(before),
        after: versionOf(after),
      }));
      if (!this.found.has(name)) this.found.set(name, { ...attempt, steps });
    }
    if (this.found.size === known) return false;
    const found = [...this.found.values()];
    const isHere = await sameRepository(
      this.checkout,
      found.map(({ checkout }) => checkout),
    );
    this.all = found
      .filter(({ checkout }) => isHere(checkout))
      .sort((left, right) => right.created_at.localeCompare(left.created_at));
    return true;
  }

  /** With their diffs. Empty where the source has none. */
  filesOf(attempt: KnownAttempt): Promise<FileChange[]> {
    const files = this.files.get(attempt) ?? this.source.filesOf?.(attempt) ?? Promise.resolve([]);
    this.files.set(attempt, files);
    return files;
  }

  async diffOf(attempt: KnownAttempt, path: string): Promise<string> {
    return (await this.filesOf(attempt)).find((file) => file.path === path)?.diff ?? "";
  }
}
