import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { dataFolder } from "@/local/data-folder";
import type { CheckoutFacts } from "@/server/protocol/work/evidence";
import { type GitContext, GitError, git, gitBytes, splitNul } from "./git";
import { openStore } from "./storage";

export type Checkout = {
  root: string;
  /** A real path, which the repository's worktrees share. */
  commonDir: string;
  /** This checkout's own folder in the data folder. */
  storage: string;
  gitDir: string;
  emptyTree: string;
  /** The user's repository, which is only read. */
  repository: GitContext;
  /** Where snapshots are kept and compared. */
  store: GitContext;
};

/** The first with GIT_CONFIG_GLOBAL. */
const OLDEST_GIT = { major: 2, minor: 32 };
const OUTSIDE = /not a git repository \(or any|must be run in a work tree/;

async function requireRecentGit(): Promise<void> {
  const version = await git({ folder: "/" }, ["version"]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor)) return;
  throw new GitError(
    `Countersign needs git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later, but this is ${version}.`,
  );
}

async function locate(folder: string): Promise<string[]> {
  const ask = async (...words: string[]) =>
    (await gitBytes({ folder }, ["rev-parse", "--path-format=absolute", ...words])).toString().slice(0, -1);
  const questions = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format"];
  const answers = (await ask(...questions)).split("\n");
  // A folder's name may hold a line break.
  return answers.length === questions.length ? answers : Promise.all(questions.map((word) => ask(word)));
}

/** Undefined outside a working tree. */
export async function openCheckout(folder: string): Promise<Checkout | undefined> {
  const [recent, located] = await Promise.allSettled([requireRecentGit(), locate(folder)]);
  if (recent.status === "rejected") throw recent.reason;
  if (located.status === "rejected") {
    if (OUTSIDE.test(located.reason.message)) return undefined;
    throw located.reason;
  }
  const [top = "", gitDir = "", common = "", format = ""] = located.value;
  const [root, commonDir] = [realpathSync.native(top), realpathSync.native(common)];
  const storage = join(dataFolder().checkouts, createHash("sha256").update(root).digest("hex").slice(0, 32));
  return {
    root,
    commonDir,
    storage,
    gitDir,
    emptyTree: createHash(format).update("tree 0\0").digest("hex"),
    repository: { folder: root, variables: { GIT_DIR: gitDir, GIT_WORK_TREE: root } },
    store: await openStore(storage, join(commonDir, "objects"), format),
  };
}

export type Config = Map<string, string>;

/** The settings in force. Git gives sections and names in lower case. */
export async function readConfig({ repository }: Pick<Checkout, "repository">): Promise<Config> {
  const entries = splitNul((await gitBytes(repository, ["config", "--list", "-z"])).toString());
  return new Map(
    entries.map((entry) => {
      const [key = "", ...value] = entry.split("\n");
      return [key, value.length > 0 ? value.join("\n") : "true"];
    }),
  );
}

export const isOn = (config: Config, key: string) => /^(?:true|yes|on|1)$/i.test(config.get(key) ?? "");

export function mainRemote(config: Config): string | undefined {
  const names = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  return names.includes("origin") ? "origin" : names[0];
}

/** The refs that may be the remote's default branch, the likeliest first. */
export async function remoteDefaultBranches(checkout: Checkout): Promise<string[]> {
  const remote = mainRemote(await readConfig(checkout));
  return remote ? ["HEAD", "main", "master"].map((branch) => `refs/remotes/${remote}/${branch}`) : [];
}

/** The id that a name stands for, or null. The name may be anything that a user typed. */
export async function resolveName(
  { repository }: Pick<Checkout, "repository">,
  name: string,
): Promise<string | null> {
  const words = ["rev-parse", "--quiet", "--verify", "--end-of-options", name];
  const id = await git(repository, words, { answers: [1] });
  return /^[0-9a-f]{40,64}$/.test(id) ? id : null;
}

function withoutCredentials(address: string): string {
  if (/^[./~]/.test(address)) return address;
  const [, scheme = "", rest = ""] = /^((?:[\w+.-]+::)?[\w+.-]+:\/\/)?(.*)$/s.exec(address) ?? [];
  // A password may hold any character, so all that stands before the last "@" goes, unless that is in a path.
  const inPath = /^[^/?#:@]*(?::\d+)?[/?#]/.test(rest);
  return scheme + (inPath ? rest : rest.replace(/^[^/]*@|^.*@/s, "")).replace(/[?#].*/s, "");
}

export async function currentBranch({ repository }: Pick<Checkout, "repository">): Promise<string | null> {
  const head = await gitBytes(repository, ["symbolic-ref", "--quiet", "HEAD"], { answers: [1] });
  return head.toString().replace(/^refs\/heads\/|\n$/g, "") || null;
}

export async function describeCheckout(
  checkout: Pick<Checkout, "repository" | "root">,
): Promise<CheckoutFacts> {
  const [config, commit, branch] = await Promise.all([
    readConfig(checkout),
    resolveName(checkout, "HEAD"),
    currentBranch(checkout),
  ]);
  const address = withoutCredentials(config.get(`remote.${mainRemote(config)}.url`) ?? "");
  return { repository: address || checkout.root, branch, commit };
}

/** For a plan, which is reviewed whatever git says of its folder. */
export async function describePlace(folder: string | undefined): Promise<CheckoutFacts | undefined> {
  return folder
    ? describeCheckout({ repository: { folder }, root: folder }).catch(() => undefined)
    : undefined;
}
