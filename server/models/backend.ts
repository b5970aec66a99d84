import { z } from "zod";
import type { Question } from "./types";

export type Usage = { input: number | undefined; output: number | undefined };
export type Reply = { text: string; model: string; usage?: Usage; workspace?: string | null };

/** One try at one model. It rejects with a `ModelFailure`, and stops its work when `signal` aborts. */
export type Backend = (question: Question<unknown>, signal: AbortSignal) => Promise<Reply>;

/** More than any review needs; a reviewer that sends more has run away. */
export const MAX_REPLY_BYTES = 4 * 1024 * 1024;

export class ModelFailure extends Error {
  constructor(
    /** `passing` may heal by waiting; `lasting` and `too_long` will not. */
    readonly kind: "passing" | "timeout" | "lasting" | "too_long",
    message: string,
    readonly detail: { retryAfterMs?: number; spent?: Reply } = {},
  ) {
    super(message);
  }
}

const TOO_LONG =
  /context[ _](?:length|window|size|limit)|(?:prompt|input) (?:is )?too long|input token count|too many input tokens|request[ _](?:is |entity )?too[ _]large|string[ _](?:too long|above_max_length)|input exceeds the max|maximum model length|prompt is longer than/i;
const LASTING =
  /insufficient_quota|credit balance|(?:insufficient|out of) credit|spend(?:ing)? (?:cap|limit)|usage limit|hit your limit|PerDay|daily quota|not logged in|\/login|set an auth method|must specify the \w+ environment|invalid[ _](?:x-)?api[ _-]key|api key not valid|(?:status|http|api error:) 40[134]\b|model_not_found|unexpected argument|unknown (?:option|argument)/i;

/** What a vendor's error text says about trying again, where it says anything. */
export function kindFromText(text: string): ModelFailure["kind"] | undefined {
  if (TOO_LONG.test(text)) return "too_long";
  return LASTING.test(text) ? "lasting" : undefined;
}

const converted = new WeakMap<z.ZodType, Record<string, unknown>>();

/** Converted once, and without the bounds that the vendors' strict modes refuse. */
export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const known = converted.get(schema);
  if (known) return known;
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    target: "draft-7",
    override({ jsonSchema }) {
      for (const bound of ["minimum", "maximum", "minLength", "maxLength", "maxItems"])
        delete jsonSchema[bound];
    },
  });
  converted.set(schema, json);
  return json;
}
