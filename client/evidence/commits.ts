import { join } from "node:path";
import type { Checkout } from "./checkout";
import { git, joinLines, splitLines } from "./git";
import { type History, isFetch } from "./history";
import { rawText } from "./paths";
import { diffTrees, type Edit } from "./trees";

export type Commit = { id: string; parents: string[]; committer: string; time: number };

/** When the work began, in seconds, and the tips of what existed then. */
export type Beginning = { time: number; tips: string[] };

/** Parents come before their children. */
export async function listCommits(
  { repository }: Checkout,
  from: string[],
  without: string[],
): Promise<Commit[]> {
  const words = [
    "rev-list",
    "--topo-order",
    "--encoding=UTF-8",
    "--reverse",
    "--format=%H,%P,%ct,%ce",
    "--ignore-missing",
    "--stdin",
  ];
  const output = await git(repository, words, {
    input: joinLines([...from, ...without.map((id) => `^${id}`)]),
  });
  return splitLines(output)
    .filter((line) => !line.startsWith("commit "))
    .map((line) => {
      const [id = "", parents, time, ...committer] = line.split(",");
      return {
        id,
        parents: parents ? parents.split(" ") : [],
        time: Number(time),
        committer: committer.join(),
      };
    });
}

/** What the commits changed, in their order. A merge counts for nothing. */
export async function editsOf(checkout: Checkout, commits: Commit[]): Promise<Edit[]> {
  const edits: Edit[][] = [];
  for (const { id, parents } of commits)
    if (parents.length < 2) edits.push(await diffTrees(checkout, parents[0] ?? checkout.emptyTree, id));
  return edits.flat();
}

/** A pull from an address moves no ref, and a pull from "." comes from no remote. */
function fetchedTips({ gitDir }: Checkout, { reflog }: History): string[] {
  const lines = splitLines(rawText(join(gitDir, "FETCH_HEAD"))).filter((line) => !/[\t ]\.$/.test(line));
  return [
    ...reflog.filter(isFetch).map(({ commit }) => commit),
    ...lines.flatMap((line) => /^[0-9a-f]{40,64}/.exec(line) ?? []),
  ];
}

export type Origins = {
  /** The new commits that are not provably another's. */
  own: Map<string, Commit>;
  /** Those, and all that is built on them. */
  holdsOwn: Set<string>;
};

/** A commit is another's if it was there at the beginning, or came from a remote and shows no trace of being made here. */
export async function findOrigins(
  checkout: Checkout,
  began: Beginning,
  history: History,
  made: string[],
  ends: string[],
) {
  const fetched = new Set(fetchedTips(checkout, history));
  const [commits, identity] = await Promise.all([
    listCommits(checkout, [...ends, ...made, ...fetched], began.tips),
    git(checkout.repository, ["var", "GIT_COMMITTER_IDENT"], { answers: [128] }),
  ]);
  for (const { id, parents } of commits.toReversed())
    if (fetched.has(id)) for (const parent of parents) fetched.add(parent);

  // The reflog of a worktree goes with it, and another clone has its own, but the committer's address stays.
  const logged = new Set(made);
  const ours = new Set(commits.filter(({ id }) => logged.has(id)).map(({ committer }) => committer));
  ours.add(/<(.*)>/.exec(identity)?.[1] ?? "");
  const origins: Origins = { own: new Map(), holdsOwn: new Set() };
  for (const commit of commits) {
    const { id, parents, committer, time } = commit;
    if (!fetched.has(id) || logged.has(id) || (ours.has(committer) && time >= began.time))
      origins.own.set(id, commit);
    if (origins.own.has(id) || parents.some((parent) => origins.holdsOwn.has(parent)))
      origins.holdsOwn.add(id);
  }
  return origins;
}
