import type { Checkout } from "./checkout";
import { applyEdit, byPath, CONFLICT, type Merged, withoutEdits } from "./merge";
import { foldersAbove, type RawPath } from "./paths";
import { type Edit, editTree, type Files, listTree, type Version } from "./trees";

/** Changes that are not the agent's, in their order. */
export type Foreign = {
  edits: Edit[];
  /** What was committed here during the work. It can come back inside another's commit, as by a squash merge. */
  committed: Edit[];
};

/** Joins the steps that follow from each other, so that a way there and back is no change at all. */
function joinSteps(steps: Edit[]): Edit[] {
  const joined: Edit[] = [];
  for (const step of steps) {
    const before = joined.at(-1)?.after === step.before ? (joined.pop() as Edit).before : step.before;
    if (before !== step.after) joined.push({ ...step, before });
  }
  return joined;
}

async function moveFile(checkout: Checkout, start: Version, steps: Edit[], committed: Edit[], known: Edit[]) {
  let version: Merged = start;
  for (const step of steps) {
    const before = await withoutEdits(checkout, step.before, committed);
    const after = await withoutEdits(checkout, step.after, committed);
    if (before === CONFLICT || after === CONFLICT) return CONFLICT;
    version = await applyEdit(checkout, { before, after }, version);
    // The agent's own version is back, as after a switch to another branch and back.
    if (version === CONFLICT && known.some((edit) => edit.after === step.after)) version = step.after;
    if (version === CONFLICT) return CONFLICT;
  }
  return withoutEdits(checkout, version, known);
}

/** The new files that would push out another, because one's name is a folder in the other's path. */
function collisions(files: Files, moved: Files): RawPath[] {
  const kept = new Set(
    [...new Map([...files, ...moved])].flatMap(([path, version]) => (version ? [path] : [])),
  );
  const added = [...moved.keys()].filter((path) => kept.has(path) && !files.has(path));
  if (added.length === 0) return [];
  const folders = new Set([...kept].flatMap(foldersAbove));
  return added.filter(
    (path) => folders.has(`${path}/`) || foldersAbove(path).some((folder) => kept.has(folder.slice(0, -1))),
  );
}

/**
 * Makes the foreign changes to the base too, but never lets one of the agent's `known` changes into it. Where the
 * two cannot be told apart, the base stays, so the whole change is the agent's, and the file is `shared`.
 */
export async function moveBase(checkout: Checkout, base: string, foreign: Foreign, known: Edit[]) {
  const shared: RawPath[] = [];
  if (foreign.edits.length === 0) return { base, shared };
  const files = await listTree(checkout, base);
  const [committed, agents] = [byPath(foreign.committed), byPath(known)];
  const moved: Files = new Map();
  for (const [path, edits] of byPath(foreign.edits)) {
    const [start, steps] = [files.get(path) ?? null, joinSteps(edits)];
    if (steps.length === 0) continue;
    const version = await moveFile(checkout, start, steps, committed.get(path) ?? [], agents.get(path) ?? []);
    if (version === CONFLICT) shared.push(path);
    else if (version !== start) moved.set(path, version);
  }
  for (const path of collisions(files, moved)) {
    moved.delete(path);
    shared.push(path);
  }
  return { base: await editTree(checkout, base, moved), shared };
}
