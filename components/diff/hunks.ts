import { revealCode } from "@/components/document/reveal";
import { cutText } from "@/components/document/tree";
import { countLines, type DiffLine, diffLines } from "@/server/protocol/work/diff-lines";
import { createLineColour } from "./colours";
import { interdiff } from "./interdiff";
import { type Line, LONGEST_LINE, paginate, type Row, replaced, type Section, type Side } from "./sections";

/** Coloured rows cost more to draw than a plan's. */
const PAGE_ROWS = 60;

type Piece = Pick<DiffLine, "sign"> & Record<Side, Line>;

function piecesOf({ sign, text, before, after }: DiffLine): Piece[] {
  // The ending of a Windows line gets a short mark, or such a file could not be read.
  return cutText(text.replace(/\r$/, "␍"), LONGEST_LINE).map((piece, index) => {
    const parts = [revealCode(piece)];
    const line = (number: number | null) => ({ number: index === 0 ? number : null, parts });
    return { sign, before: line(before), after: line(after) };
  });
}

function addHunk(pieces: Piece[], colour: ReturnType<typeof createLineColour>, rows: Row[]): void {
  for (const [side, other] of [
    ["before", "+"],
    ["after", "-"],
  ] as const) {
    const lines = pieces.flatMap((piece) => (piece.sign === other ? [] : piece[side]));
    const colours = colour(lines.map(({ parts }) => parts.join("")));
    for (const [index, line] of lines.entries()) line.colours = colours[index];
  }
  const [removed, added]: [Line[], Line[]] = [[], []];
  for (const { sign, before, after } of pieces) {
    if (sign === "-") removed.push(before);
    else if (sign === "+") added.push(after);
    else {
      replaced(removed.splice(0), added.splice(0), rows);
      rows.push({ same: true, before, after });
    }
  }
  replaced(removed, added, rows);
}

/** Whatever is no line of the file is a note, so that nothing is dropped. */
function listHunks(lines: DiffLine[], path: string): Section[] {
  const colour = createLineColour(path);
  const rows: Row[] = [];
  const hunk: Piece[] = [];
  for (const piece of lines.flatMap(piecesOf)) {
    if (piece.sign) hunk.push(piece);
    else {
      addHunk(hunk.splice(0), colour, rows);
      rows.push({ same: true, note: true, after: piece.after });
    }
  }
  addHunk(hunk, colour, rows);
  return [{ folded: false, pages: paginate(rows, PAGE_ROWS) }];
}

export type FileDiff = {
  sections: Section[];
  added: number;
  removed: number;
  /** The lines on screen that a comment can name: those which the file's own diff holds. */
  lines: Record<Side, number[]>;
  /** It shows what changed since the `earlier` diff, and not the whole diff. */
  compared: boolean;
};

/** One file's unified hunks, ready to draw. `earlier` is another diff of the same base. */
export function showDiff(path: string, diff: string, earlier?: string): FileDiff {
  const own = diffLines(diff);
  const since = earlier === undefined ? null : interdiff(diffLines(earlier), own);
  const shown = since ?? own;
  const numbers = (lines: DiffLine[], side: Side) => lines.flatMap((line) => line[side] ?? []);
  const held = new Set(numbers(own, "after"));
  return {
    sections: listHunks(shown, path),
    ...countLines(shown),
    lines: {
      before: since ? [] : numbers(own, "before"),
      after: numbers(shown, "after").filter((number) => held.has(number)),
    },
    compared: since !== null,
  };
}
