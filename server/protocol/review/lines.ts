import MarkdownIt from "markdown-it";

/** A line of a reply that is not blank. */
export type Line = {
  raw: string;
  /** Without its dress: marks of emphasis, bullets, numbers, brackets and emoji. */
  text: string;
  heading: boolean;
  listed: boolean;
  /** In a code block, a quotation or a comment. */
  quoted: boolean;
};

const blocks = new MarkdownIt();
blocks.core.ruler.enableOnly(["normalize", "block"]);
const QUOTING_BLOCKS = new Set(["fence", "code_block", "blockquote_open"]);
const QUOTING_TAG =
  /<(\/?)(?:blockquote|q|quote|pre|code|del|s|think|thinking|plan|example)(?: [^<>]{0,200})?>|<!--|-->/gi;

export function undress(line: string): string {
  return line
    .normalize("NFKC")
    .replace(/\p{Cf}|\p{Variation_Selector}|<\/?(?:b|i|p|em|strong|h\d|br)>|<\/verdict>|\*/giu, "")
    .replace(/<verdict>/gi, "verdict: ")
    .replace(/\[(?:x|ok)\]/gi, " ")
    .replace(/[\s_[\]\p{Extended_Pictographic}✓✗✘]+/gu, " ")
    .replace(/^[ #>|+•=-]*(?:\d{1,3}[.)] +)?/, "")
    .replace(/ +/g, " ")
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
    for (const [token, closing] of raw.matchAll(QUOTING_TAG)) {
      // A tag that is only mentioned stands inside a sentence and is never closed.
      if (!closesTags && !/^\s*</.test(raw)) break;
      depth = Math.max(0, depth + (closing || token === "-->" ? -1 : 1));
      quoted ||= depth > 0;
    }
    const unpaired = (raw.match(/["“”«»]|'''/g)?.length ?? 0) % 2 === 1;
    if (unpaired) inMarks = !inMarks && /(?:^\s*|: )(?:["“«]|''')/.test(raw);
    return quoted;
  };
}

export function linesOf(reply: string): Line[] {
  const rows = reply.split(/\r\n?|\n/);
  const inBlock = new Uint8Array(rows.length);
  for (const { type, map } of blocks.parse(reply, {})) {
    if (map && QUOTING_BLOCKS.has(type)) inBlock.fill(1, ...map);
  }
  const inQuotation = quotationTracker(reply);
  return rows.flatMap((raw, index) => {
    const quoted = inBlock[index] === 1 || inQuotation(raw.replace(/`[^`]*`/g, "")) || /^\s*>/.test(raw);
    const text = undress(raw);
    if (!/[\p{L}\d]/u.test(text)) return [];
    const listed = /^\s*(?:[-+*•|]|\d+[.)])\s/.test(raw);
    return { raw, text, heading: /^\s*#/.test(raw), listed, quoted };
  });
}
