import { styleText } from "node:util";
import { UNPRINTABLE, withoutEscapes } from "@/server/protocol/terminal-escapes";

/** Dropping one of these would join two lines. */
const LINE_BREAK = /\r\n|[\r\v\f\x85\u2028\u2029]/g;

/** Text from an agent, a model or a server, made unable to drive a terminal. */
export function printable(text: string): string {
  return withoutEscapes(text).replace(LINE_BREAK, "\n").replace(UNPRINTABLE, "");
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** Others' text is always indented, so that it cannot pass for a line of ours. */
export function indented(text: string, margin = "  "): string {
  return printable(text)
    .trim()
    .replace(/^(?=.)/gm, margin);
}

/** False where there are no lines. */
export const listed = (heading: string, lines: string[]) =>
  lines.length > 0 && [heading, ...lines].join("\n  ");

/** Each column is as wide as its widest cell. With `figures`, all but the first are aligned to the right. */
export function table(rows: string[][], { gap = "  ", figures = false } = {}): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const fit = (cell: string, column: number) =>
    cell[figures && column > 0 ? "padStart" : "padEnd"](widths[column] ?? 0);
  return rows.map((row) => row.map(fit).join(gap).trimEnd()).join("\n");
}

export function print(text: string, colour?: "green" | "yellow" | "red"): void {
  const safe = printable(text);
  const coloured = colour && process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(`${coloured ? styleText(colour, safe) : safe}\n`);
}

/** Progress and errors go to standard error, which leaves standard output to the result. */
export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(UNPRINTABLE, escaped)}\n`);
}
