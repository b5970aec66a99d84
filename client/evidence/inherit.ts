import { type Checkout, remoteDefaultBranches, resolveName } from "./checkout";
import { LostObject } from "./git";
import { readHistory } from "./history";
import { advance, type Baseline, type View } from "./look";
import { applyEdit, CONFLICT, reversed } from "./merge";
import { type Edit, editTree, type Files, listTree } from "./trees";

async function filesOfDefaultBranch(checkout: Checkout): Promise<Files | undefined> {
  for (const ref of await remoteDefaultBranches(checkout)) {
    const commit = await resolveName(checkout, ref);
    if (commit) return listTree(checkout, commit);
  }
}

/** An earlier run's changes that are still in the working folder, and not on the default branch. */
async function stillThere(checkout: Checkout, earlier: Baseline, now: View, landed: Files | undefined) {
  const history = await readHistory(checkout, earlier.began.time);
  const { change } = await advance(checkout, earlier, { ...now, ...history });
  const edits: Edit[] = [];
  for (const edit of change) {
    const there = landed?.get(edit.path) ?? null;
    if (!landed || (await applyEdit(checkout, edit, there)) !== there) edits.push(edit);
  }
  return edits;
}

/** Takes earlier runs' unsigned work out of a base, so that it is judged with the new run's. */
export async function inheritWork(checkout: Checkout, base: string, earlier: Baseline[], now: View) {
  const inherited = earlier.map(() => false);
  if (earlier.length === 0) return { base, inherited, paths: [], lost: false };
  const [files, landed] = await Promise.all([listTree(checkout, base), filesOfDefaultBranch(checkout)]);
  const taken: Files = new Map();
  let lost = false;
  for (const [index, baseline] of [...earlier.entries()].reverse()) {
    const edits = await stillThere(checkout, baseline, now, landed).catch((error) => {
      // To fail would stop every later run in this checkout.
      if (!(error instanceof LostObject)) throw error;
      lost = true;
      return [];
    });
    inherited[index] = edits.length > 0;
    for (const edit of edits) {
      const current = (taken.has(edit.path) ? taken : files).get(edit.path) ?? null;
      const without = await applyEdit(checkout, reversed(edit), current);
      taken.set(edit.path, without === CONFLICT ? edit.before : without);
    }
  }
  return { base: await editTree(checkout, base, taken), inherited, paths: [...taken.keys()], lost };
}
