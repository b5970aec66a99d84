import type { DiffLine } from "@/server/protocol/work/diff-lines";
import { align } from "./align";
import { CONTEXT } from "./sections";

/** What a diff tells of its base and does to it, by the base's line numbers. */
type Patch = { base: Map<number, string>; removed: Set<number>; addedBefore: Map<number, string[]> };

/** Null where the hunks' numbers do not add up. */
function readPatch(lines: DiffLine[]): Patch | null {
  const patch: Patch = { base: new Map(), removed: new Set(), addedBefore: new Map() };
  let growth = 0;
  for (const [index, { sign, text: bare, before, after }] of lines.entries()) {
    // A last line with no line break is another line than the same with one, so git's remark stays with it.
    const next = lines[index + 1];
    const text = next?.sign === null && next.text.startsWith("\\") ? `${bare}\n${next.text}` : bare;
    if (before !== null) patch.base.set(before, text);
    if (sign === " " && (before ?? 0) + growth !== after) return null;
    if (sign === "-") {
      patch.removed.add(before ?? 0);
      growth--;
    }
    if (sign === "+") {
      const at = (after ?? 0) - growth++;
      const added = patch.addedBefore.get(at) ?? [];
      added.push(text);
      patch.addedBefore.set(at, added);
    }
  }
  return patch;
}

/** The runs of the base's lines that either patch knows. */
function regionsOf(patches: Patch[]): number[][] {
  const known = new Set(patches.flatMap(({ base, addedBefore }) => [...base.keys(), ...addedBefore.keys()]));
  const regions: number[][] = [];
  for (const at of [...known].sort((left, right) => left - right)) {
    const last = regions.at(-1);
    const follows = last?.at(-1) === at - 1 && patches.some(({ base }) => base.has(at - 1));
    if (last && follows) last.push(at);
    else regions.push([at]);
  }
  return regions;
}

function compareRegion(older: string[], newer: string[], before: number, after: number): DiffLine[] {
  const lines: DiffLine[] = [];
  let [left, right] = [0, 0];
  for (const run of align(older, newer)) {
    for (const text of older.slice(left, left + run.before)) {
      const sign = run.same ? " " : "-";
      lines.push({ sign, text, before: before + left++, after: run.same ? after + right++ : null });
    }
    for (const text of run.same ? [] : newer.slice(right, right + run.after))
      lines.push({ sign: "+", text, before: null, after: after + right++ });
  }
  return lines;
}

const note = (text: string): DiffLine => ({ sign: null, text, before: null, after: null });

/** Keeps the changed lines and their context. */
function asHunks(lines: DiffLine[]): DiffLine[] {
  const kept = lines.map((_, at) =>
    lines.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).some(({ sign }) => sign !== " "),
  );
  return lines.flatMap((line, at) => {
    if (!kept[at]) return [];
    const [text = "", ...remarks] = line.text.split("\n");
    const header = kept[at - 1] ? [] : [note(`From line ${line.after ?? line.before}`)];
    return [...header, { ...line, text }, ...remarks.map(note)];
  });
}

/**
 * What changed between the results of two diffs of one base. Outside their hunks both results are the base, so
 * only the hunks are rebuilt and compared. Null where the diffs disagree about the base.
 */
export function interdiff(earlier: DiffLine[], later: DiffLine[]): DiffLine[] | null {
  const [older, newer] = [readPatch(earlier), readPatch(later)];
  if (!older || !newer) return null;
  if ([...older.base].some(([at, text]) => (newer.base.get(at) ?? text) !== text)) return null;
  const base = new Map([...older.base, ...newer.base]);
  const rebuild = ({ removed, addedBefore }: Patch, region: number[]) =>
    region.flatMap((at) => (addedBefore.get(at) ?? []).concat(removed.has(at) ? [] : (base.get(at) ?? [])));

  const growth = { older: 0, newer: 0 };
  return regionsOf([older, newer]).flatMap((region) => {
    const [left, right, start = 1] = [rebuild(older, region), rebuild(newer, region), region[0]];
    const lines = compareRegion(left, right, start + growth.older, start + growth.newer);
    const inBase = region.filter((at) => base.has(at)).length;
    growth.older += left.length - inBase;
    growth.newer += right.length - inBase;
    return asHunks(lines);
  });
}
