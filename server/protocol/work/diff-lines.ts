/** `sign` is null for what is no line of the file, such as a hunk's header. */
export type DiffLine = {
  sign: " " | "+" | "-" | null;
  text: string;
  /** Its number in the file before the change, and after it. */
  before: number | null;
  after: number | null;
};

const HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** Git's unified hunks, line for line. */
export function diffLines(diff: string): DiffLine[] {
  let [before, after] = [1, 1];
  return (diff ? diff.replace(/\n$/, "").split("\n") : []).map((line): DiffLine => {
    const sign = line[0];
    if (sign === " " || sign === "+" || sign === "-") {
      const text = line.slice(1);
      return { sign, text, before: sign === "+" ? null : before++, after: sign === "-" ? null : after++ };
    }
    const header = HEADER.exec(line);
    if (header) [before, after] = [Number(header[1]), Number(header[2])];
    return { sign: null, text: line, before: null, after: null };
  });
}

export function countLines(lines: DiffLine[]): { added: number; removed: number } {
  const count = (sign: DiffLine["sign"]) => lines.filter((line) => line.sign === sign).length;
  return { added: count("+"), removed: count("-") };
}
