import type { Plan } from "@/server/protocol/text";

/** Scripts written without spaces. Each pair of neighbours counts as a word, which needs no dictionary. */
const UNSPACED =
  /([\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)/u;
const WORD = /[\p{L}\p{N}\p{M}]{1,200}/gu;
const ASCII_WORD = /^[a-z0-9]*$/;
const LONGEST_WORD = 40;
/** PostgreSQL takes 1 MB of words, at up to three bytes for each UTF-16 unit. */
const MOST_CHARACTERS = 300_000;
const MOST_QUERY_WORDS = 24;

/** Without case, accents or differences of width. */
function folded(word: string): string {
  const bare = word
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\ufe00-\ufe0f]/g, "");
  return bare.normalize("NFC").replaceAll("ς", "σ").replaceAll("ß", "ss");
}

function pairs(text: string): string[] {
  return [...text].map((character, index, all) => character + (all[index + 1] ?? ""));
}

function piecesOf(word: string): string[] {
  if (ASCII_WORD.test(word)) return [word.slice(0, LONGEST_WORD)];
  return (folded(word).match(WORD) ?? [])
    .flatMap((part) => part.split(UNSPACED))
    .flatMap((part) => (UNSPACED.test(part) ? pairs(part) : [...part].slice(0, LONGEST_WORD).join("") || []));
}

function piecesIn(text: string): string[] {
  return [...new Set(text.toLowerCase().match(WORD))].flatMap(piecesOf);
}

/** A search matches the starts of words, so a word that starts another adds nothing. */
function withoutPrefixes(words: string[]): string[] {
  return words.sort().filter((word, index) => !words[index + 1]?.startsWith(word));
}

function textOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return (Array.isArray(value) ? value : Object.entries(value).flat()).map(textOf).join(" ");
}

export function wordsToIndex(title: string, plan: Plan | null): string[] {
  let room = MOST_CHARACTERS;
  const fitting = [...new Set(piecesIn(`${title} ${textOf(plan)}`))].filter((word) => {
    room -= word.length;
    return room >= 0;
  });
  return withoutPrefixes(fitting);
}

export function wordsToFind(search: string): string[] {
  const pieces = piecesIn(search);
  // The last character of unspaced text is in the pair before it already.
  const isLeftOver = (piece: string) =>
    UNSPACED.test(piece) && pieces.some((other) => other !== piece && other.endsWith(piece));
  return withoutPrefixes(pieces.filter((piece) => !isLeftOver(piece))).slice(0, MOST_QUERY_WORDS);
}
