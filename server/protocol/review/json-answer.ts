import { contains } from "@/server/protocol/find-text";
import { LIMITS } from "@/server/protocol/limits";
import { type JsonObject, tryParseJson } from "@/server/protocol/text";
import { isMereCourtesy } from "./courtesy";
import { type Excess, excessOf } from "./excess";
import { agentTexts, materialIn } from "./material";

export type JsonAnswer =
  | Excess
  | { kind: "none" }
  | { kind: "incomplete"; why: string }
  | { kind: "unreadable"; why: string }
  /** `prose` is what stands around the object, courtesies apart. With any, it may be an example or a quote. */
  | { kind: "found"; value: JsonObject; prose: string };

type Span = { start: number; end: number | null; keys: Set<string>; values: string[]; repeatsKey: boolean };

/** JSON.parse hides a repeated key, and cannot say where an object ends or that it never does. */
function scanObject(text: string, start: number, met: { values: number }): Span {
  const span: Span = { start, end: null, keys: new Set(), values: [], repeatsKey: false };
  const open: Set<string>[] = [];
  const colon = /\s*:/y;
  for (let at = start; at < text.length && met.values <= LIMITS.replyValues; at++) {
    if ("{[,:".includes(text.charAt(at))) met.values++;
    if (text[at] === "{") open.push(open.length === 0 ? span.keys : new Set());
    else if (text[at] === "}" && open.pop() && open.length === 0) return { ...span, end: at + 1 };
    else if (text[at] === '"') {
      const opened = at++;
      while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      const token = text.slice(opened, at + 1);
      colon.lastIndex = at + 1;
      if (colon.test(text)) {
        const key = String(token.includes("\\") ? tryParseJson(token) : token.slice(1, -1)).toLowerCase();
        span.repeatsKey ||= open.at(-1)?.has(key) ?? false;
        open.at(-1)?.add(key);
      } else span.values.push(token);
    }
  }
  return span;
}

function objectsIn(text: string): Span[] | Excess {
  const spans: Span[] = [];
  const met = { values: 0 };
  const opening = /\{\s*(?:"|$)/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const span = scanObject(text, match.index, met);
    spans.push(span);
    opening.lastIndex = span.end ?? text.length;
  }
  return excessOf(met.values, LIMITS.replyValues, "JSON values") ?? spans;
}

const squeeze = (text: string) => text.replace(/\\+n|[\s\\]+/g, "").toLowerCase();

/** An answer with no word of its own, whatever the order of its keys or the depth it was taken from. */
function isEcho({ values }: Span, prompt: string, key: string): boolean {
  const quotedKey = new RegExp(`"${key}\\\\*"`, "i");
  const source = squeeze(
    agentTexts(prompt)
      .filter((text) => quotedKey.test(text))
      .join(),
  );
  const words = source ? [...new Set(values)].filter((value) => value !== '""') : [];
  return source !== "" && words.slice(0, 100).every((value) => contains(source, squeeze(value)));
}

/** What a model said, without the thinking that some servers leave in front. Null if the thinking never ends. */
export function withoutThinking(reply: string): string | null {
  const text = reply.trim();
  const tag = /^<(think|thinking|thought|reasoning)>/.exec(text)?.[1];
  if (!tag) return text;
  // The last one, because the thinking may quote a plan that holds this tag.
  const closed = text.lastIndexOf(`</${tag}>`);
  return closed < 0 ? null : text.slice(closed + tag.length + 3).trim();
}

/** The one JSON object in a reply that has `key` (in lower case) and is the model's own. */
export function findJsonAnswer(reply: string, prompt: string, key: string): JsonAnswer {
  const excess = excessOf(Buffer.byteLength(reply), LIMITS.replyBytes, "bytes");
  if (excess) return excess;
  const text = withoutThinking(reply);
  if (text === null) return { kind: "incomplete", why: "the reply stops in the middle of its thinking" };
  if (/^(?:```\w*\s*(?:```)?)?$/.test(text)) return { kind: "incomplete", why: "the reply is empty" };
  const { mark } = materialIn(prompt);
  if (mark && text.includes(`<<<${mark} BEGIN`)) return { kind: "unreadable", why: "it repeats the prompt" };

  const opensReply = ({ start }: Span) => /^(?:(?:`{3,}|~{3,}) ?\w*\s*)?$/.test(text.slice(0, start));
  const spans = objectsIn(text);
  if ("why" in spans) return spans;
  const last = spans.at(-1);
  if (last?.end === null && (last.keys.has(key) || opensReply(last))) {
    return { kind: "incomplete", why: "the reply's JSON stops midway" };
  }
  const [span, another] = spans.filter(({ keys }) => keys.has(key));
  if (!span?.end) return { kind: "none" };
  if (another) return { kind: "unreadable", why: "it holds more than one JSON answer" };
  if (span.repeatsKey) return { kind: "unreadable", why: "its JSON repeats a key" };
  const value = tryParseJson(text.slice(span.start, span.end)) as JsonObject | undefined;
  if (!value) return { kind: "unreadable", why: "its JSON is not valid" };
  if (isEcho(span, prompt, key)) return { kind: "unreadable", why: "its JSON only echoes the prompt" };

  const [before, after] = [text.slice(0, span.start), text.slice(span.end)];
  const alone = [
    before.replace(/(?:`{3,9}|~{3,9}) ?\w{0,20}\s{0,20}$/, ""),
    after.replace(/^\s*(?:`{3,}|~{3,})/, ""),
  ].every(isMereCourtesy);
  return { kind: "found", value, prose: alone ? "" : `${before}{}${after}` };
}

/** Models change the case of keys and leave parts out. Anything but an object has no fields. */
export function fieldsOf(value: unknown): Map<string, unknown> {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return new Map(entries.map(([key, field]) => [key.toLowerCase(), field]));
}
