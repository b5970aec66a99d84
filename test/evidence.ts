import { beforeEach, onTestFinished, vi } from "vitest";
import { type Baseline, beginTurn, endTurn, startBaseline } from "@/client/evidence/baseline";
import { readChange } from "@/client/evidence/change";
import { type Checkout, openCheckout } from "@/client/evidence/checkout";
import { type CheckOptions, runChecks } from "@/client/evidence/run-checks";
import { Evidence } from "@/server/protocol/work/evidence";
import { type Repository, temporaryFolder } from "./repository";

/** Gives each test of the file a data folder of its own, and none of the developer's git settings. */
export function isolateEachTest(): void {
  beforeEach(() => {
    vi.stubEnv("COUNTERSIGN_DATA", temporaryFolder());
    vi.stubEnv("XDG_CONFIG_HOME", temporaryFolder());
    vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null");
    vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
    onTestFinished(() => void vi.unstubAllEnvs());
  });
}

/** A run's view of a repository. Its baseline goes through JSON at each step, and all evidence through the schema. */
export class Work {
  baseline: Baseline;
  inherited: boolean[];
  checkout: Checkout;

  /** Starts with an open turn. */
  static async start({ root }: Pick<Repository, "root">, options = {}): Promise<Work> {
    const work = new Work();
    work.checkout = await openCheckout(root);
    const { baseline, inherited } = await startBaseline(work.checkout, options);
    work.inherited = inherited;
    work.keep(await beginTurn(work.checkout, baseline));
    return work;
  }

  private keep(baseline: Baseline): void {
    this.baseline = JSON.parse(JSON.stringify(baseline));
  }

  async endTurn(): Promise<Baseline> {
    this.keep(await endTurn(this.checkout, this.baseline));
    return this.baseline;
  }

  async betweenTurns(act: () => unknown): Promise<void> {
    await this.endTurn();
    await act();
    this.keep(await beginTurn(this.checkout, this.baseline));
  }

  async change(commands: string[] = []): Promise<Evidence> {
    const { baseline, change } = await readChange(this.checkout, this.baseline, commands);
    this.keep(baseline);
    return Evidence.parse({ ...change, checks: [] });
  }

  /** For each changed file, its added and removed lines, or why it is unread. */
  async lines(): Promise<Record<string, string>> {
    const { files } = await this.change();
    const changed = (diff: string) => diff.split("\n").filter((line) => /^[+-]/.test(line));
    return Object.fromEntries(
      files.map(({ path, diff, unread }) => [path, unread ?? changed(diff).join(" ")]),
    );
  }

  async signs(commands: string[] = []): Promise<string[]> {
    return (await this.change(commands)).signs.map(({ kind, path }) => (path ? `${kind} ${path}` : kind));
  }

  async check(commands: string[], options: Partial<CheckOptions> = {}) {
    const { baseline, checks } = await runChecks(this.checkout, this.baseline, commands, {
      seconds: 30,
      ...options,
    });
    this.keep(baseline);
    return Evidence.shape.checks.parse(checks);
  }
}
