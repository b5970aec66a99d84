import type { Judgement } from "@/server/protocol/trace/validator";
import { diffLines } from "./diff-lines";
import type { Evidence, FileChange } from "./evidence";
import { type Place, placeText, wholeFile } from "./place";

// A model miscounts lines, so it is asked to quote them. A quote that is not in the change leads nowhere.

const MOST_PLACES = 5;
const QUOTE = /`([^`]{4,2000})`/g;
const WORD = /[^\s"'`(),;:<>[\]]+/g;

const trimmedLines = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

/** In the changed lines if it is there, and else in their context. */
function placeOfQuote({ path, diff }: FileChange, quote: string[]): Place | undefined {
  if (!diff.includes(quote[0] ?? "")) return;
  const lines = diffLines(diff).filter(({ text }) => text.trim());
  for (const [side, sign] of [
    ["after", "+"],
    ["before", "-"],
    ["after", " "],
  ] as const) {
    const shown = lines.filter((line) => line[side] !== null);
    const start = shown.findIndex(
      (_, index) =>
        quote.every((text, offset) => shown[index + offset]?.text.includes(text)) &&
        shown.slice(index, index + quote.length).some((line) => line.sign === sign),
    );
    const [line, last] = [shown[start]?.[side], shown[start + quote.length - 1]?.[side]];
    if (line && last) return { path, side, line, last_line: last > line ? last : null };
  }
}

/** Where in the change an answer's words lead: to the lines that it quotes, and to the other files that it names. */
export function findPlaces(answer: string, files: FileChange[]): Place[] {
  const words = new Set(answer.match(WORD)?.map((word) => word.replace(/^\.\/|\.$/g, "")));
  const isNamed = ({ path }: FileChange) =>
    path.match(WORD)?.[0] === path ? words.has(path) : answer.includes(path);
  const named = files.filter(isNamed);
  const quotes = [...answer.matchAll(QUOTE)]
    .flatMap(([, text = ""]) => (text.trim() && !named.some(({ path }) => path === text) ? text : []))
    .slice(0, MOST_PLACES);

  const places = quotes.flatMap((text) => {
    const quote = trimmedLines(text);
    const holds = ({ diff }: FileChange) => diff.includes(quote[0] ?? "");
    const inNamed = named.filter(holds).slice(0, MOST_PLACES);
    const anywhere = inNamed.length > 0 ? [] : files.filter(holds);
    // Words that several other files hold say nothing of which is meant.
    const candidates = anywhere.length === 1 ? anywhere : inNamed;
    return candidates.flatMap((file) => placeOfQuote(file, quote) ?? []).slice(0, 1);
  });
  const whole = named
    .filter((file) => !places.some(({ path }) => path === file.path))
    .map(({ path }) => wholeFile(path));
  const distinct = new Map([...places, ...whole].map((place) => [placeText(place), place]));
  return [...distinct.values()].slice(0, MOST_PLACES);
}

export function withPlaces(judgement: Judgement, { files }: Evidence): Judgement {
  const placed = (items: Judgement["criteria"]) =>
    items.map((item) => ({ ...item, places: findPlaces(item.evidence, files) }));
  return { ...judgement, criteria: placed(judgement.criteria), constraints: placed(judgement.constraints) };
}
