import { diffArrays } from "diff";

/** A stretch that is the same in both texts, or one that was replaced. */
export type Run = { same: boolean; before: number; after: number };

// Myers' algorithm costs size × edits, so the edits are bounded.
const WHOLE_EDITS = 600;
const GAP_EDITS = 100;

/** Lines up two lists of lines. Past the bound, it anchors on lines that occur once and compares the gaps. */
export function align(before: string[], after: string[]): Run[] {
  const runs: Run[] = [];
  const add = (run: Run) => {
    const last = runs.at(-1);
    if (last?.same === run.same)
      Object.assign(last, { before: last.before + run.before, after: last.after + run.after });
    else if (run.before + run.after > 0) runs.push(run);
  };
  const addExact = (left: string[], right: string[], maxEditLength: number) => {
    const changes = diffArrays(left, right, { maxEditLength });
    for (const { added, removed, count } of changes ?? [])
      add({ same: !added && !removed, before: added ? 0 : count, after: removed ? 0 : count });
    return changes !== undefined;
  };
  if (addExact(before, after, WHOLE_EDITS)) return runs;

  let from: Pair = [0, 0];
  for (const to of [...anchors(before, after), [before.length, after.length] as Pair]) {
    const [left, right] = [before.slice(from[0], to[0]), after.slice(from[1], to[1])];
    if (!addExact(left, right, GAP_EDITS)) add({ same: false, before: left.length, after: right.length });
    if (to[0] < before.length) add({ same: true, before: 1, after: 1 });
    from = [to[0] + 1, to[1] + 1];
  }
  return runs;
}

type Pair = [before: number, after: number];

function onlyPlaces(lines: string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [index, line] of lines.entries()) places.set(line, places.has(line) ? -1 : index);
  return places;
}

/** The longest chain, in the same order on both sides, of lines that occur once in each (patience sorting). */
function anchors(before: string[], after: string[]): Pair[] {
  type Link = { pair: Pair; previous?: Link };
  const inAfter = onlyPlaces(after);
  const piles: Link[] = [];
  for (const [line, left] of onlyPlaces(before)) {
    const right = inAfter.get(line) ?? -1;
    if (left < 0 || right < 0) continue;
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((piles[middle]?.pair[1] ?? 0) < right) low = middle + 1;
      else high = middle;
    }
    piles[low] = { pair: [left, right], previous: piles[low - 1] };
  }
  const chain: Pair[] = [];
  for (let link = piles.at(-1); link; link = link.previous) chain.push(link.pair);
  return chain.reverse();
}
