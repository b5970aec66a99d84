import { LIMITS } from "@/server/protocol/limits";
import { blockParser } from "@/server/protocol/markdown-parser";
import { type Excess, excessOf } from "./excess";

/** A line of a reply that is not blank. */
export type Line = {
  raw: string;
  /** Without its markup: marks of emphasis, bullets, numbers, brackets and emoji. */
  text: string;
  heading: boolean;
  listed: boolean;
  /** In a code block, a quotation or a comment. */
  quoted: boolean;
};

const blocksOf = blockParser();
const QUOTING_BLOCKS = new Set(["fence", "code_block", "blockquote_open"]);
const QUOTING_TAG =
  /<(\/?)(?:blockquote|q|quote|pre|code|del|s|think|thinking|plan|example)(?: [^<>]{0,200})?>|<!--|-->/gi;

/** Normalizing sorts a run of marks in quadratic time. A word joiner breaks up a long one, and goes with the markup. */
const LONG_RUN_OF_MARKS = /[\p{M}\uFF9E\uFF9F]{30}/gu;

export function withoutMarkup(line: string): string {
  return line
    .replace(LONG_RUN_OF_MARKS, "$&\u2060")
    .normalize("NFKC")
    .replace(/\p{Cf}|\p{Variation_Selector}|<\/?(?:b|i|p|em|strong|h\d|br)>|<\/verdict>|\*/giu, "")
    .replace(/<verdict>/gi, "verdict: ")
    .replace(/\[(?:x|ok)\]/gi, " ")
    .replace(/[\s_[\]\p{Extended_Pictographic}✓✗✘]+/gu, " ")
    .replace(/^[ #>|+•=-]*(?:\d{1,3}[.)] +)?/, "")
    .replace(/ {2,}/g, " ")
    .replace(/ ?[|#] ?$/, "")
    .replace(/ ?\|(?= )/g, ":")
    .trim();
}

/** Follows the quotations that Markdown does not know: tags, comments and quotation marks across lines. */
function quotationTracker(reply: string) {
  const closesTags = /<\/|-->/.test(reply);
  let depth = 0;
  let inMarks = false;
  return (raw: string): boolean => {
    let quoted = depth > 0 || inMarks;
    // A tag that is only mentioned stands inside a sentence and is never closed.
    const tags = closesTags || /^\s*</.test(raw) ? raw.matchAll(QUOTING_TAG) : [];
    for (const [token, closing] of tags) {
      depth = Math.max(0, depth + (closing || token === "-->" ? -1 : 1));
      quoted ||= depth > 0;
    }
    const unpaired = (raw.match(/["“”«»]|'''/g)?.length ?? 0) % 2 === 1;
    if (unpaired) inMarks = !inMarks && /(?:^\s*|: )(?:["“«]|''')/.test(raw);
    return quoted;
  };
}

export function linesOf(reply: string): Line[] | Excess {
  const rows = reply.split(/\r\n?|\n/, LIMITS.replyLines + 1);
  const excess = excessOf(rows.length, LIMITS.replyLines, "lines");
  if (excess) return excess;
  const blocks = blocksOf(reply);
  if (!blocks) return { kind: "excess", why: "its quotations, lists or tables are too tangled to read" };

  const inBlock = new Uint8Array(rows.length);
  for (const { type, map } of blocks) {
    if (map && QUOTING_BLOCKS.has(type)) inBlock.fill(1, ...map);
  }
  const inQuotation = quotationTracker(reply);
  return rows.flatMap((raw, index) => {
    const quoted = inBlock[index] === 1 || inQuotation(raw.replace(/`[^`]*`/g, "")) || /^\s*>/.test(raw);
    const text = withoutMarkup(raw);
    if (!/[\p{L}\d]/u.test(text)) return [];
    const listed = /^\s*(?:[-+*•|]|\d+[.)])\s/.test(raw);
    return { raw, text, heading: /^\s*#/.test(raw), listed, quoted };
  });
}
