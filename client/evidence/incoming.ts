import type { Checkout } from "./checkout";
import { type Beginning, editsOf, findOrigins, listCommits, type Origins } from "./commits";
import type { Foreign } from "./foreign";
import { git } from "./git";
import { type History, isRebasedCopy, type Position, stepsOfHead } from "./history";
import { reversed } from "./merge";
import { diffTrees, type Edit } from "./trees";

type Move = { from: string | null; to: string | null; isSwitch: boolean };

const listed = (id: string | null) => (id ? [id] : []);
const undone = (edits: Edit[]) => edits.map(reversed).reverse();

async function mergeBase({ repository }: Checkout, one: string, others: string[]): Promise<string | null> {
  if (others.length === 0) return null;
  return (await git(repository, ["merge-base", one, ...others], { answers: [1] })) || null;
}

/** What others' commits change on the way from one commit to those that are merged into it, or replace it. */
async function gained(
  checkout: Checkout,
  origins: Origins,
  from: string | null,
  to: string[],
): Promise<Edit[]> {
  if (to.length === 0) return [];
  const commits = await listCommits(checkout, to, listed(from));
  // A history with none of the agent's commits is taken whole, which also covers how its merges were resolved.
  const whole = commits.filter(({ id }) => !origins.holdsOwn.has(id));
  const parents = new Set(whole.flatMap((commit) => commit.parents));
  const reached = listed(from);
  const edits: Edit[][] = [];
  for (const { id } of whole.filter((commit) => !parents.has(commit.id))) {
    edits.push(await diffTrees(checkout, (await mergeBase(checkout, id, reached)) ?? checkout.emptyTree, id));
    reached.push(id);
  }
  const onTop = commits.filter(({ id }) => origins.holdsOwn.has(id) && !origins.own.has(id));
  return [...edits.flat(), ...(await editsOf(checkout, onTop))];
}

/** HEAD's way since the last look, parted at each switch of branch. */
function movesOfHead(last: Position, { position, reflog }: History): Move[] {
  const moves: Move[] = [];
  let [start, current] = [last.head, last.head];
  for (const { commit, action } of stepsOfHead(reflog).slice(last.steps)) {
    if (action.startsWith("checkout: moving from ")) {
      moves.push(
        { from: start, to: current, isSwitch: false },
        { from: current, to: commit, isSwitch: true },
      );
      start = commit;
    }
    current = commit;
  }
  moves.push({ from: start, to: position.head, isSwitch: false });
  return moves.filter(({ from, to }) => from !== to);
}

/**
 * What came in by a pull, a merge, a rebase or a switch of branch. Only a switch takes others' commits out again:
 * after an amend or a rebase their changes are still there, and to drop them by a reset is the agent's doing.
 */
export async function findIncoming(
  checkout: Checkout,
  { began, position: last }: { began: Beginning; position: Position },
  history: History,
  made: string[],
): Promise<Foreign> {
  const { head, arriving } = history.position;
  const moves = movesOfHead(last, history);
  if (moves.length === 0 && arriving.join() === last.arriving.join()) return { edits: [], committed: [] };

  const ends = [
    ...moves.flatMap(({ from, to }) => [...listed(from), ...listed(to)]),
    ...last.arriving,
    ...arriving,
  ];
  const origins = await findOrigins(checkout, began, history, made, ends);
  // A merge that was unfinished may have been given up. If it was not, it comes in again below.
  const parts = [undone(await gained(checkout, origins, last.head, last.arriving))];
  for (const { from, to, isSwitch } of moves) {
    const fork = isSwitch && from ? await mergeBase(checkout, from, listed(to)) : from;
    if (fork !== from) parts.push(undone(await gained(checkout, origins, fork, listed(from))));
    parts.push(await gained(checkout, origins, fork, listed(to)));
  }
  parts.push(await gained(checkout, origins, head, arriving));

  const edits = parts.flat();
  // A rebase copies the user's earlier commits too. The agent's own are known by their originals.
  const copies = new Set(history.reflog.filter(isRebasedCopy).map(({ commit }) => commit));
  const originals = [...origins.own.values()].filter(({ id }) => !copies.has(id));
  return { edits, committed: edits.length > 0 ? await editsOf(checkout, originals) : [] };
}
