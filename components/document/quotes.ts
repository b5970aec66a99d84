import { contains, indexIn } from "@/server/protocol/find-text";
import { reveal } from "./reveal";

/**
 * Reviewers quote a plan's source and people quote its rendering. The two agree in their letters and digits,
 * so a place in a document is a count of those.
 */
export type Span = { start: number; end: number };

/** Each part of a quote costs a search of the whole plan. */
const MOST_PARTS = 50;
const LETTERS = /[\p{L}\p{N}]+/gu;

export function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, "");
}

/** The index in `text` of its letter number `count`, from 0; with `after`, the index just past the one before. */
export function indexOfLetter(text: string, count: number, after = false): number {
  let left = count;
  for (const { 0: word, index } of text.matchAll(LETTERS)) {
    if (left < word.length + Number(after)) return index + left;
    left -= word.length;
  }
  return text.length;
}

/** Finds a quote; where it occurs twice, the first from `near`. A quote with an ellipsis needs every part. */
export function locate(letters: string, quote: string, near = 0): Span | null {
  const written = reveal(quote);
  // A task's "[x]" and JSON's "\n" hold letters that the page does not show.
  const plain = written.replace(/\[[xX]\]|\\[nrt]/g, " ");
  for (const parts of [[written], [plain], plain.split(/\.{3}|…/)]) {
    const needles = [...new Set(parts.map(lettersOf))].filter(Boolean);
    const longest = needles.reduce((best, needle) => (needle.length > best.length ? needle : best), "");
    if (!longest || needles.length > MOST_PARTS || !needles.every((needle) => contains(letters, needle)))
      continue;
    const ahead = indexIn(letters, longest, near);
    const start = ahead < 0 ? indexIn(letters, longest) : ahead;
    return { start, end: start + longest.length };
  }
  return null;
}
