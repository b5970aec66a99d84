import { randomInt } from "node:crypto";

/** As RFC 8628 suggests: no vowels to spell a word with, and no digits to mistake for a letter. */
const LETTERS = "BCDFGHJKLMNPQRSTVWXZ";

export const CODE_SECONDS = 600;

export function newCode(): string {
  return readCode(Array.from({ length: 8 }, () => LETTERS[randomInt(LETTERS.length)]).join(""));
}

/** In any case, and with or without its dash. */
export function readCode(typed: string): string {
  const letters = typed
    .normalize("NFKC")
    .toUpperCase()
    .replace(/[^A-Z0-9]/g, "");
  return `${letters.slice(0, 4)}-${letters.slice(4)}`;
}
