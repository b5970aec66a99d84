import MarkdownIt, { type MarkdownItOptions, type Token } from "markdown-it";

/** A quotation is scanned once for each level that it is nested in. */
const MOST_SCANS = 8;
const SPARE_CHARACTERS = 100_000;

class TooTangled extends Error {}

/**
 * markdown-it, with a bound on its work. Left alone, it scans to the end of the paragraph for each quotation,
 * which can be quadratic, and makes hundreds of tokens from one short line of a table or a nested list.
 */
export function boundedParser(mostTokens: number, options: MarkdownItOptions = {}) {
  const parser = new MarkdownIt(options);
  let scanned = 0;
  parser.block.State = class extends parser.block.State {
    override push(type: string, tag: string, nesting: Token["nesting"]): Token {
      if (this.tokens.length >= mostTokens) throw new TooTangled();
      return super.push(type, tag, nesting);
    }
  };
  parser.block.ruler.before("table", "count_scans", ({ tokens, bMarks, src }, first, end) => {
    if (tokens.at(-1)?.type === "blockquote_open") scanned += (bMarks[end] ?? 0) - (bMarks[first] ?? 0);
    if (scanned > MOST_SCANS * src.length + SPARE_CHARACTERS) throw new TooTangled();
    return false;
  });

  /** Null for a text that would pass the bound. */
  function parse(text: string): Token[] | null {
    scanned = 0;
    try {
      return parser.parse(text, {});
    } catch (error) {
      if (error instanceof TooTangled) return null;
      throw error;
    }
  }
  return { parser, parse };
}

/** Parses only the blocks of a text, and leaves the inside of each as it is. */
export function blockParser(options?: MarkdownItOptions) {
  const { parser, parse } = boundedParser(200_000, options);
  parser.core.ruler.enableOnly(["normalize", "block"]);
  return parse;
}
