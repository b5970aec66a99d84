import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "@/server/protocol/group-by";
import type { Checkout } from "./checkout";
import { GitError, gitBytes } from "./git";
import { withScratch } from "./storage";
import { type Edit, idOf, isRegular, modeOf, readBlobs, sizesOf, type Version, writeBlob } from "./trees";

export const CONFLICT = Symbol("conflict");
export type Merged = Version | typeof CONFLICT;
type Step = Pick<Edit, "before" | "after">;

const MERGEABLE_BYTES = 16 * 1024 * 1024;

function pick<T>(before: T, after: T, target: T): T | typeof CONFLICT {
  if (target === before) return after;
  return target === after || before === after ? target : CONFLICT;
}

async function mergeContent(checkout: Checkout, ids: string[]): Promise<string | typeof CONFLICT> {
  const sizes = await sizesOf(checkout, ids);
  if (ids.some((id) => (sizes.get(id) ?? Infinity) > MERGEABLE_BYTES)) return CONFLICT;
  const blobs = await readBlobs(checkout, ids);
  return withScratch(checkout.storage, async (scratch) => {
    for (const [id, content] of blobs) writeFileSync(join(scratch, id), content);
    const words = ["merge-file", "--stdout", "--quiet", ...ids.map((id) => join(scratch, id))];
    const merged = await gitBytes(checkout.store, words).catch((error) => {
      // The exit code is the number of conflicts, or 255 for a binary file.
      if (!(error instanceof GitError && error.exitCode)) throw error;
    });
    return merged ? writeBlob(checkout, merged) : CONFLICT;
  });
}

/** Makes a change to another version of its file, by a three-way merge. */
export async function applyEdit(
  checkout: Checkout,
  { before, after }: Step,
  target: Version,
): Promise<Merged> {
  const whole = pick(before, after, target);
  if (whole !== CONFLICT || !isRegular(before) || !isRegular(after) || !isRegular(target)) return whole;
  const mode = pick(modeOf(before), modeOf(after), modeOf(target));
  let id = pick(idOf(before), idOf(after), idOf(target));
  if (id === CONFLICT) id = await mergeContent(checkout, [target, before, after].map(idOf));
  return id === CONFLICT || mode === CONFLICT ? CONFLICT : `${mode} ${id}`;
}

export const reversed = (edit: Edit): Edit => ({ path: edit.path, before: edit.after, after: edit.before });

/** A version with none of these edits in it. They are given from the oldest to the newest. */
export async function withoutEdits(checkout: Checkout, version: Version, edits: Edit[]): Promise<Merged> {
  let rest = version;
  // Where it is just what an edit left, that one goes first. Those after it may be other attempts at the same lines.
  const exact = edits.findLastIndex(({ after }) => after === version) + 1 || edits.length;
  const order = [...edits.slice(0, exact).reverse(), ...edits.slice(exact).reverse()];
  for (const [index, edit] of order.entries()) {
    const without = await applyEdit(checkout, reversed(edit), rest);
    if (without !== CONFLICT) rest = without;
    else if (index < exact) return CONFLICT;
  }
  return rest;
}

export const byPath = (edits: Edit[]) => groupBy(edits, ({ path }) => path);
