import { reveal } from "@/components/document/reveal";
import { cutText } from "@/components/document/tree";
import type { Plan } from "@/server/protocol/text";
import { align } from "./align";
import { sourceOf } from "./source-of";
import { changedWords, type Parts, rewordings } from "./words";

export type Side = "before" | "after";
/** Where each stretch of a line ends, and its class. */
export type Colours = [end: number, name: string][];
/** `number` is null where a very long line goes on. */
export type Line = { number: number | null; parts: Parts; colours?: Colours };
/** A `note` is about the text and no part of it, such as a hunk's header. */
export type Row = { same: boolean; note?: boolean; before?: Line; after?: Line };
/** `rows` is JSON text, parsed only when it comes into view. `last` has its highest line numbers. */
export type Page = { rows: string; count: number; characters: number; last: Record<Side, number> };
export type Section = { folded: boolean; pages: Page[] };
export type Comparison = { sections: Section[]; added: number; removed: number };

export const CONTEXT = 3;
export const LONGEST_LINE = 4000;
const PAGE_ROWS = 200;
const PAGE_CHARACTERS = 20_000;

function linesOf(plan: Plan): Line[] {
  return reveal(sourceOf(plan))
    .split("\n")
    .flatMap((line, index) =>
      cutText(line, LONGEST_LINE).map((piece, part) => ({
        number: part === 0 ? index + 1 : null,
        parts: [piece],
      })),
    );
}

const textOf = (line: Line) => line.parts.join("");
/** A piece of a long line never equals a whole line. */
const identityOf = (line: Line) => (line.number === null ? "\n" : "") + textOf(line);

export function paginate(rows: Row[], size = PAGE_ROWS): Page[] {
  const pages: Page[] = [];
  let last = { before: 0, after: 0 };
  let [start, characters] = [0, 0];
  rows.forEach((row, index) => {
    characters += Math.max(...[row.before, row.after].map((line) => (line ? textOf(line).length : 0)));
    last = { before: row.before?.number ?? last.before, after: row.after?.number ?? last.after };
    const count = index + 1 - start;
    if (count < size && characters < PAGE_CHARACTERS && index < rows.length - 1) return;
    pages.push({ rows: JSON.stringify(rows.slice(start, index + 1)), count, characters, last });
    [start, characters] = [index + 1, 0];
  });
  return pages;
}

export function listLines(plan: Plan): Section[] {
  return [{ folded: false, pages: paginate(linesOf(plan).map((after) => ({ same: true, after }))) }];
}

/** Adds the rows of lines that others replace, with each rewording paired and its changed words set apart. */
export function replaced(removed: Line[], added: Line[], rows: Row[]) {
  let [left, right] = [0, 0];
  const unpaired = (leftEnd: number, rightEnd: number) => {
    while (left < leftEnd || right < rightEnd) {
      const before = left < leftEnd ? removed[left++] : undefined;
      rows.push({ same: false, before, after: right < rightEnd ? added[right++] : undefined });
    }
  };
  for (const pair of rewordings(removed.map(textOf), added.map(textOf))) {
    unpaired(...pair);
    const [before, after] = [removed[left++], added[right++]];
    if (!before || !after) continue;
    const [old, fresh] = changedWords(textOf(before), textOf(after));
    rows.push({ same: false, before: { ...before, parts: old }, after: { ...after, parts: fresh } });
  }
  unpaired(removed.length, added.length);
}

/** Two plans line by line and word by word, with long unchanged stretches folded. */
export function compare(older: Plan, newer: Plan): Comparison {
  const [before, after] = [linesOf(older), linesOf(newer)];
  const result: Comparison = { sections: [], added: 0, removed: 0 };
  let shown: Row[] = [];
  let [left, right] = [0, 0];
  const close = (rows: Row[], folded: boolean) => {
    if (rows.length > 0) result.sections.push({ folded, pages: paginate(rows) });
    shown = [];
  };

  const runs = align(before.map(identityOf), after.map(identityOf));
  for (const [index, run] of runs.entries()) {
    const [old, fresh] = [before.slice(left, left + run.before), after.slice(right, right + run.after)];
    [left, right] = [left + run.before, right + run.after];
    if (!run.same) {
      result.removed += run.before;
      result.added += run.after;
      replaced(old, fresh, shown);
      continue;
    }
    const rows = fresh.map((line, at): Row => ({ same: true, before: old[at], after: line }));
    const head = index === 0 ? 0 : CONTEXT;
    const tail = rows.length - (index === runs.length - 1 ? 0 : CONTEXT);
    if (tail - head <= CONTEXT) {
      shown.push(...rows);
      continue;
    }
    close([...shown, ...rows.slice(0, head)], false);
    close(rows.slice(head, tail), true);
    shown = rows.slice(tail);
  }
  close(shown, false);
  return result;
}
