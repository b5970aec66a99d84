import { UNPRINTABLE } from "./terminal-escapes";
import { type Plan, planText, withLineFeeds } from "./text";

// For Markdown that holds what agents and models wrote. Their text can make no heading, link, image or HTML.

/** What Markdown reads inside a line, and what makes an address a link. */
const MARKUP = /[\\`*_[\]<>|&~$#!@]|:(?=\/\/)|(?<=www)\./gi;

const visible = (text: string) => withLineFeeds(text).replace(UNPRINTABLE, "\uFFFD");

/** For the middle of a line or a table's cell. */
export function inline(text: string): string {
  return visible(text.replace(/\s+/g, " ").trim()).replace(MARKUP, "\\$&");
}

/** A fence longer than any run of backticks inside it. */
export function block(content: Plan): string {
  const text = visible(typeof content === "string" ? planText(content) : JSON.stringify(content, null, 2));
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `\n${fence}text\n${text.trimEnd()}\n${fence}\n`;
}

export function tableRow(...cells: (string | number)[]): string {
  return `| ${cells.map((cell) => inline(String(cell))).join(" | ")} |`;
}

export function tableHead(...titles: string[]): string {
  return `${tableRow(...titles)}\n|${"---|".repeat(titles.length)}`;
}

/** One line for each fact that has a value. */
export function facts(...pairs: [label: string, value: string | null | undefined | false][]): string {
  return pairs.flatMap(([label, value]) => (value ? `- **${label}:** ${inline(value)}` : [])).join("\n");
}
