// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what this file is about

/** A control sequence, an operating system command with its end, or the choice of a character set (ECMA-48). */
const ESCAPE =
  /(?:\x1b\[|\x9b)[0-?]*[@-~]|(?:\x1b\]|\x9d)[^\p{Cc}]*(?:\x07|\x1b\\|\x9c)|\x1b(?:[()#][0-9A-B]|[78=>cDEHM])/gu;

/** Controls other than tab and line feed, and the marks that reorder or break a line. */
export const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028-\u202e\u2066-\u2069]/gu;

/** Node's stripVTControlCharacters takes quadratic time on a sequence that never ends. */
export function withoutEscapes(text: string): string {
  return text.replace(ESCAPE, "");
}
