import { join } from "node:path";
import { type Checkout, resolveName } from "./checkout";
import { git, splitLines } from "./git";
import { rawText } from "./paths";

/** Where HEAD is. An unfinished rebase counts as still at its start. */
export type Position = {
  head: string | null;
  /** What an unfinished merge or rebase is bringing in. */
  arriving: string[];
  /** How many entries HEAD's reflog has had since the work began. */
  steps: number;
};

export type ReflogEntry = { commit: string; ref: string; action: string };
export type History = { position: Position; unfinished: string | undefined; reflog: ReflogEntry[] };

const UNFINISHED = [
  { name: "rebase", arriving: "rebase-merge/onto", start: "rebase-merge/orig-head" },
  { name: "rebase", arriving: "rebase-apply/onto", start: "rebase-apply/orig-head" },
  { name: "merge", arriving: "MERGE_HEAD" },
];
const ALSO_UNFINISHED = { CHERRY_PICK_HEAD: "cherry-pick", REVERT_HEAD: "revert" };

/** The entries of all refs and worktrees, from the oldest. */
async function readReflog({ repository }: Checkout, since: number): Promise<ReflogEntry[]> {
  const options = [
    "--no-show-signature",
    "--encoding=UTF-8",
    "--ignore-missing",
    `--max-age=${since}`,
    "--format=%H %gD %gs",
  ];
  const output = await git(repository, ["log", "--walk-reflogs", ...options, "--all", "--"]);
  return splitLines(output)
    .map((line) => {
      const [, commit = "", ref = "", action = ""] = /^(\w+) (\S+)@\{[^}]*\} ?(.*)/s.exec(line) ?? [];
      return { commit, ref, action };
    })
    .reverse();
}

export const stepsOfHead = (reflog: ReflogEntry[]) => reflog.filter(({ ref }) => ref === "HEAD");

export async function readHistory(checkout: Checkout, since: number): Promise<History> {
  const [head, reflog] = await Promise.all([resolveName(checkout, "HEAD"), readReflog(checkout, since)]);
  const idsIn = (file: string): string[] =>
    rawText(join(checkout.gitDir, file)).match(/^[0-9a-f]{40,64}$/gm) ?? [];
  const open = UNFINISHED.find(({ arriving }) => idsIn(arriving).length > 0);
  return {
    position: {
      head: (open?.start && idsIn(open.start)[0]) || head,
      arriving: open ? idsIn(open.arriving) : [],
      steps: stepsOfHead(reflog).length,
    },
    unfinished: open?.name ?? Object.entries(ALSO_UNFINISHED).find(([file]) => idsIn(file).length > 0)?.[1],
    reflog,
  };
}

const MAKES_COMMIT =
  /^(?:commit|revert|am|cherry-pick(?!: fast-forward))\b|^(?:rebase|pull)[^:]*\((?:pick|continue|reword|edit|squash|fixup|merge)\): (?!fast-forward)|: Merge made by/;

export const isRebasedCopy = ({ action }: ReflogEntry) => /^(?:rebase|pull)[^:]*\(pick\): /.test(action);

/** From git 2.48 on, a fetch also sets the remote's HEAD, to a commit that may have been pushed from here. */
export const isFetch = ({ ref, action }: ReflogEntry) =>
  ref.startsWith("refs/remotes/") && !ref.endsWith("/HEAD") && /^(?:fetch|pull)\b/.test(action);

/** The commits that were made in this repository. A push tells of one even when its branch and worktree are gone. */
export function madeHere(reflog: ReflogEntry[]): string[] {
  const fetched = new Set(reflog.filter(isFetch).map(({ commit }) => commit));
  return reflog
    .filter(
      ({ commit, action }) =>
        MAKES_COMMIT.test(action) || (action === "update by push" && !fetched.has(commit)),
    )
    .map(({ commit }) => commit);
}

/** The tips of all that exists now. A stash is no commit that could be pulled or merged. */
export async function readTips({ repository }: Checkout): Promise<string[]> {
  const words = ["rev-list", "--no-walk", "--ignore-missing", "--exclude=refs/stash", "--all", "--"];
  return splitLines(await git(repository, words));
}
