import { REVEALED, revealCode } from "@/components/document/reveal";
import { cutText } from "@/components/document/tree";
import { LONGEST_LINE, paginate, type Row, type Section } from "./sections";

const HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** Git's unified hunks, line for line. Whatever is no line of the file is a note, so that nothing is dropped. */
export function listHunks(diff: string): Section[] {
  const rows: Row[] = [];
  let [before, after] = [1, 1];
  for (const text of diff.replace(/\n$/, "").split("\n")) {
    const header = HEADER.exec(text);
    if (header) [before, after] = [Number(header[1]), Number(header[2])];
    const sign = /^[ +-]/.exec(text)?.[0];
    const number = sign === "-" ? before : sign ? after : null;
    if (sign === " " || sign === "-") before++;
    if (sign === " " || sign === "+") after++;
    // The ending of a Windows line gets a short mark, or such a file could not be read.
    const content = text.slice(sign ? 1 : 0).replace(/\r$/, "␍");
    for (const [index, piece] of cutText(content, LONGEST_LINE).entries()) {
      const line = { number: index === 0 ? number : null, parts: revealCode(piece).split(REVEALED) };
      rows.push(
        sign === "-" ? { same: false, before: line } : { same: sign !== "+", note: !sign, after: line },
      );
    }
  }
  return [{ folded: false, pages: paginate(rows) }];
}
