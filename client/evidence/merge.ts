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

/** Takes the ids of the target, the version before and the version after. */
type MergeIds = (ids: string[]) => Promise<string | typeof CONFLICT>;

/** Those of these that git has, and that are small enough to merge. */
export async function readMergeable(checkout: Checkout, ids: string[]): Promise<Map<string, Buffer>> {
  const sizes = await sizesOf(checkout, ids);
  return readBlobs(
    checkout,
    ids.filter((id) => (sizes.get(id) ?? Infinity) <= MERGEABLE_BYTES),
  );
}

/** Undefined for a conflict, and where `blobs` lacks one. */
export async function mergeBlobs(checkout: Checkout, ids: string[], blobs: Map<string, Buffer>) {
  if (!ids.every((id) => blobs.has(id))) return undefined;
  return withScratch(checkout.storage, (scratch) => {
    for (const id of ids) writeFileSync(join(scratch, id), blobs.get(id) ?? "");
    const words = ["merge-file", "--stdout", "--quiet", ...ids.map((id) => join(scratch, id))];
    // The exit code is the number of conflicts, or 255 for a binary file.
    return gitBytes(checkout.store, words).catch((error) =>
      error instanceof GitError && error.exitCode ? undefined : Promise.reject(error),
    );
  });
}

function mergeAndStore(checkout: Checkout): MergeIds {
  return async (ids) => {
    const merged = await mergeBlobs(checkout, ids, await readMergeable(checkout, ids));
    return merged ? writeBlob(checkout, merged) : CONFLICT;
  };
}

/** Makes a change to another version of its file, by a three-way merge. */
export async function applyEdit(
  checkout: Checkout,
  { before, after }: Step,
  target: Version,
  mergeIds = mergeAndStore(checkout),
): Promise<Merged> {
  const whole = pick(before, after, target);
  if (whole !== CONFLICT || !isRegular(before) || !isRegular(after) || !isRegular(target)) return whole;
  const mode = pick(modeOf(before), modeOf(after), modeOf(target));
  let id = pick(idOf(before), idOf(after), idOf(target));
  if (id === CONFLICT) id = await mergeIds([target, before, after].map(idOf));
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
