import { blockParser } from "@/server/protocol/markdown-parser";
import {
  headline,
  isJsonObject,
  type Plan,
  planText,
  tryParseJson,
  withLineFeeds,
} from "@/server/protocol/text";
import { fieldIn, splitFrontMatter } from "./title-front-matter";

const blocksOf = blockParser({ html: true });
const OPENING_CHARACTERS = 4000;
const JSON_OPENING = /^(?:```\w*\s*)?(?:\[\s*)?\{\s*(?:["}]|\/[/*])/;
const JSON_TITLE = /"(?:title|name|objective|goal)"\s*:\s*("(?:[^"\\\n]|\\.)*")/;

const saysSomething = (text: unknown): text is string =>
  typeof text === "string" && /[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(text);

function partsOf(plan: string) {
  const text = withLineFeeds(planText(plan));
  const { front, body } = splitFrontMatter(text.trimStart());
  // Only whole blank lines go, since an indented first line is code.
  const rest = front ? body : text;
  const start = rest.lastIndexOf("\n", rest.search(/\S|$/)) + 1;
  return { text, front, opening: rest.slice(start, start + OPENING_CHARACTERS) };
}

function headingIn(opening: string): string | undefined {
  const tokens = blocksOf(opening) ?? [];
  const heading = tokens.find(
    ({ type, content }, index) =>
      type === "inline" && saysSomething(content) && /^#{1,3}$/.test(tokens[index - 1]?.markup ?? ""),
  );
  return heading?.content.replace(/\[([^[\]]+)\]\([^()]*\)/g, "$1");
}

/** JSON comes as text from a pipe, under another file name, or where parsing would change it. */
function nameInJson(text: string, opening: string): string | undefined {
  if (!JSON_OPENING.test(opening.trimStart())) return undefined;
  const parsed = tryParseJson(text) ?? { title: tryParseJson(JSON_TITLE.exec(opening)?.[1] ?? "") };
  return nameIn(parsed);
}

/** The title that a text gives itself, in its front matter, a heading or a JSON field. A comment in code is none. */
export function ownTitle(plan: string): string | undefined {
  const { text, front, opening } = partsOf(plan);
  return [
    fieldIn(front, "title"),
    headingIn(opening),
    fieldIn(front, "name"),
    nameInJson(text, opening),
  ].find(saysSomething);
}

function firstWords(plan: string): string {
  const { opening } = partsOf(plan);
  if (JSON_OPENING.test(opening.trimStart())) return "";
  const lines = opening.split("\n");
  const first = lines.findIndex(
    (line) => saysSomething(line) && !/^\s*(?:(?:```|~~~)\w*|<[^<>]*>)\s*$/.test(line),
  );
  return first < 0
    ? ""
    : lines
        .slice(first)
        .join("\n")
        .replace(/^["']|["']\s*$/g, "");
}

/** A name for a run whose author gave none: the plan's own title, else its first words. */
export function titleOfPlan(plan: Plan): string {
  const title =
    typeof plan === "string" ? (ownTitle(plan) ?? firstWords(plan)).replace(/[`*]/g, "") : nameIn(plan);
  return headline(title ?? "") || "Untitled plan";
}

const MOST_SEARCHED = 200;

/** The shallowest title-like field: task lists keep theirs a few levels down. */
function nameIn(plan: unknown): string | undefined {
  const values = [plan];
  for (const value of values) {
    const named =
      isJsonObject(value) && [value.title, value.name, value.objective, value.goal].find(saysSomething);
    if (named) return named;
    if (typeof value === "object" && value)
      values.push(...Object.values(value).slice(0, Math.max(MOST_SEARCHED - values.length, 0)));
  }
  return undefined;
}
