import type { IncomingMessage } from "node:http";
import getRawBody from "raw-body";
import { parseJson } from "@/server/engine/calls/parse-json";
import { LIMITS } from "@/server/protocol/limits";
import { RequestError } from "@/server/protocol/request-error";
import { BodyBudget } from "./body-budget";
import { senderOf, whenAnswered } from "./requests";

const UTF8 = new TextDecoder("utf-8", { fatal: true });
/** For calls that need no credential, so that nobody can fill the server's memory without one. */
export const PUBLIC_BYTES = 64 * 1024;
/** A value takes two bytes at least, so any plan within its own limit fits. */
const JSON_LIMITS = { depth: LIMITS.jsonDepth, values: 1_100_000 };
/** While it is read, a body exists as chunks, as one buffer, as text and as values. */
const COPIES_WHILE_READING = 4;

const budget = new BodyBudget({ total: 192 * 2 ** 20, each: 128 * 2 ** 20, patienceMs: 10_000 });

/** The request's body, within the limits; undefined if it is empty. */
export async function readJson(
  request: IncomingMessage,
  limit: number = LIMITS.requestBytes,
): Promise<unknown> {
  const { "content-length": declared, "transfer-encoding": chunked } = request.headers;
  const expected = chunked ? limit : Number(declared ?? 0);
  if (expected <= PUBLIC_BYTES || expected > limit) return parse(await readBytes(request, limit));

  const share = await budget.take(senderOf(request), expected * COPIES_WHILE_READING);
  whenAnswered(request, () => share.shrinkTo(0));
  const bytes = await readBytes(request, limit);
  // The values live on for as long as the call does, which may be a long wait.
  share.shrinkTo(bytes.length > PUBLIC_BYTES ? bytes.length : 0);
  return parse(bytes);
}

function readBytes(request: IncomingMessage, limit: number): Promise<Buffer> {
  return getRawBody(request, { limit, length: request.headers["content-length"] }).catch((error) => {
    if (error.type !== "entity.too.large")
      throw new RequestError("bad_input", "The request was cut off. Send it again.");
    throw new RequestError(
      "too_large",
      `A request may have at most ${limit.toLocaleString("en")} bytes. Send less at once.`,
    );
  });
}

function parse(bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;
  try {
    return parseJson(UTF8.decode(bytes), JSON_LIMITS);
  } catch (error) {
    if (error instanceof RequestError) throw error;
    throw new RequestError("bad_input", `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}
