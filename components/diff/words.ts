import { diffWordsWithSpace } from "diff";

/** Text that alternates between kept and changed, beginning with kept. */
export type Parts = string[];

const LOOK_AHEAD = 8;
const SHORT_PAIR = 240;
const ALIKE = 0.4;
const WORD_EDITS = 500;

function wordsOf(line: string): Set<string> {
  return new Set(line.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}]+/gu));
}

function likeness(left: Set<string>, right: Set<string>): number {
  let shared = 0;
  for (const word of left) if (right.has(word)) shared++;
  return (2 * shared) / (left.size + right.size || 1);
}

/** Which removed line each added line is a rewording of, as pairs of indexes in order. */
export function rewordings(removed: string[], added: string[]): [number, number][] {
  // A few words say little about likeness.
  if (removed.length === 1 && added.length === 1 && `${removed}${added}`.length < SHORT_PAIR) return [[0, 0]];
  const [before, after] = [removed.map(wordsOf), added.map(wordsOf)];
  const pairs: [number, number][] = [];
  let next = 0;
  before.forEach((words, index) => {
    const scores = after.slice(next, next + LOOK_AHEAD * 4).map((other) => likeness(words, other));
    const best = Math.max(...scores);
    const match = next + scores.indexOf(best);
    const other = after[match];
    if (!other || best < ALIKE) return;
    if (before.slice(index + 1, index + LOOK_AHEAD).some((rival) => likeness(rival, other) > best)) return;
    pairs.push([index, match]);
    next = match + 1;
  });
  return pairs;
}

/** Both lines with their changed words set apart. Lines that differ too much are left whole. */
export function changedWords(before: string, after: string): [Parts, Parts] {
  const changes = diffWordsWithSpace(before, after, { maxEditLength: WORD_EDITS });
  if (!changes) return [[before], [after]];
  const side = (other: "added" | "removed") => {
    const parts = [""];
    changes.forEach((change, index) => {
      if (change[other]) return;
      // A lone space between two changes reads better as part of them.
      const bridge = change.value === " " && parts.length % 2 === 0 && index < changes.length - 1;
      const changed = change.added || change.removed || bridge;
      if (changed === (parts.length % 2 === 0)) parts[parts.length - 1] += change.value;
      else parts.push(change.value);
    });
    return parts;
  };
  return [side("added"), side("removed")];
}
