export type JsonObject = Record<string, unknown>;
export type Plan = string | JsonObject;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined where the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JavaScript compares UTF-16 units, which puts an emoji before "～"; other languages do not. */
function byCodePoint(left: string, right: string): number {
  for (let index = 0; index < left.length && index < right.length; index++) {
    const difference = (left.codePointAt(index) ?? 0) - (right.codePointAt(index) ?? 0);
    if (difference !== 0) return difference;
  }
  return left.length - right.length;
}

/** Compact JSON with keys sorted by code point at every depth. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isJsonObject(value)) return JSON.stringify(value) ?? "null";
  const members = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort(byCodePoint)
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${members.join(",")}}`;
}

/** The text that stands for a plan, however its file was saved. */
export function planText(plan: Plan): string {
  return typeof plan === "string"
    ? plan.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n")
    : canonicalJson(plan);
}

/** A plan as a file would hold it: a text untouched, and JSON laid out for reading. */
export function planAsText(plan: Plan): string {
  return typeof plan === "string" ? plan : `${JSON.stringify(plan, null, 2)}\n`;
}

/** A carriage return alone ends a line too. Digests are of `planText`, which keeps it. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** The first line that says something, cut to fit a list. */
export function headline(text: string, length = 120): string {
  const line = (/\S.*/.exec(text)?.[0] ?? "").trim();
  const characters = [...line.slice(0, length * 2 + 2)];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : line;
}

/** At most `most` characters of a text, and a line that says how many are left out. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most).toWellFormed()}\n[${plural(text.length - most, "more character")} left out]`;
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : many}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
