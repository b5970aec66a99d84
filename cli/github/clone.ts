import { existsSync } from "node:fs";
import { join } from "node:path";
import { HISTORY_COMMITS } from "@/client/coverage/file-history";
import { type Range, readRange, ShallowClone } from "@/client/coverage/range";
import { type Checkout, isOn, mainRemote, readConfig, resolveName } from "@/client/evidence/checkout";
import { git } from "@/client/evidence/git";
import type { Target } from "./event";

const FIRST_DEPTH = 50;

/** What actions/checkout leaves: most often one merge commit, with neither of its parents. */
export class Clone {
  private readonly deeper = [`--deepen=${HISTORY_COMMITS}`, "--unshallow"];

  constructor(
    private readonly checkout: Checkout,
    private readonly target: Target,
    private readonly token: string,
  ) {}

  private get isShallow(): boolean {
    return existsSync(join(this.checkout.commonDir, "shallow"));
  }

  /** Git with the network, and the job's token where the checkout has kept none. */
  private async online(words: string[]): Promise<void> {
    // GitHub refuses a request with two of these.
    const header = `http.${process.env.GITHUB_SERVER_URL}/.extraheader`;
    const login = `AUTHORIZATION: basic ${btoa(`x-access-token:${this.token}`)}`;
    const hasOwn = (await readConfig(this.checkout)).has(header);
    const variables = { GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file", GIT_TERMINAL_PROMPT: "0" };
    await git(
      { folder: this.checkout.root, variables, settings: this.token && !hasOwn ? { [header]: login } : {} },
      words,
    );
  }

  /** Gives the base's name here. */
  private async fetch(depth: string): Promise<string> {
    const { base, head } = this.target;
    const config = await readConfig(this.checkout);
    const remote = mainRemote(config) ?? "origin";
    if (isOn(config, `remote.${remote}.promisor`))
      throw new Error(
        "This clone lacks files' contents. In this job, take `filter` and `sparse-checkout` off actions/checkout.",
      );
    const name = "commit" in base ? base.commit : `refs/remotes/${remote}/${base.branch}`;
    const wanted = "commit" in base ? name : `+refs/heads/${base.branch}:${name}`;
    const options = ["--quiet", "--no-tags", "--no-recurse-submodules", ...(this.isShallow ? [depth] : [])];
    await this.online(["fetch", ...options, remote, wanted, head]);
    return name;
  }

  /** Fetches as much as it takes to find where the change starts. */
  async readRange(): Promise<Range> {
    const base = await this.fetch(`--depth=${FIRST_DEPTH}`);
    for (;;) {
      try {
        const range = await readRange(this.checkout, { base, head: this.target.head });
        return { ...range, baseName: base.replace("refs/remotes/", "") };
      } catch (error) {
        const depth = error instanceof ShallowClone && this.deeper.shift();
        if (!depth) throw error;
        await this.fetch(depth);
      }
    }
  }

  /** Fetches the history in which a rebase is looked for. False where that is here already. */
  async deepen(): Promise<boolean> {
    const depth = this.isShallow && this.deeper.length > 1 && this.deeper.shift();
    if (depth) await this.fetch(depth);
    return Boolean(depth);
  }

  /** Checks are of the pull request's own commit. The steps after this one find the clone as they expect it. */
  async atHead<Result>(job: () => Promise<Result>): Promise<Result> {
    const { repository } = this.checkout;
    const start = await resolveName(this.checkout, "HEAD");
    if (start === this.target.head) return job();
    await git(repository, ["checkout", "--quiet", "--detach", this.target.head]);
    // Only those that the checkout has set up.
    const submodules = ["submodule", "--quiet", "update", "--recursive"];
    try {
      await this.online(submodules);
      return await job();
    } finally {
      // With no token, since a check may have changed git's settings.
      await git(repository, ["checkout", "--quiet", "--force", "-"]);
      await git({ folder: this.checkout.root }, [...submodules, "--no-fetch"]);
    }
  }
}
