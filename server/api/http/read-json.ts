import type { IncomingMessage } from "node:http";
import getRawBody from "raw-body";
import { LIMITS } from "@/server/protocol/limits";
import { Refusal } from "@/server/protocol/refusal";

const UTF8 = new TextDecoder("utf-8", { fatal: true });
/** For calls that need no credential, so that nobody can fill the server's memory without one. */
export const PUBLIC_BYTES = 64 * 1024;

/** The request's body, within the limits; undefined if it is empty. */
export async function readJson(
  request: IncomingMessage,
  limit: number = LIMITS.requestBytes,
): Promise<unknown> {
  const bytes = await getRawBody(request, { limit, length: request.headers["content-length"] }).catch(
    (error) => {
      if (error.type !== "entity.too.large")
        throw new Refusal("bad_input", "The request was cut off. Send it again.");
      throw new Refusal(
        "too_large",
        `A request may have at most ${limit.toLocaleString("en")} bytes. Send less at once.`,
      );
    },
  );
  if (bytes.length === 0) return undefined;
  try {
    const text = UTF8.decode(bytes);
    checkTokens(text);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal("bad_input", `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}

/** Refuses what parsing would choke on or silently change: deep nesting, and numbers that a double cannot hold. */
function checkTokens(json: string): void {
  const tokens = /["[\]{}]|-?\d[\d.eE+-]*/g;
  let depth = 0;
  for (let token = tokens.exec(json)?.[0]; token; token = tokens.exec(json)?.[0]) {
    if (token === '"') tokens.lastIndex = endOfString(json, tokens.lastIndex);
    else if (token === "]" || token === "}") depth--;
    else if (token !== "[" && token !== "{") checkNumber(token);
    else if (++depth > LIMITS.jsonDepth) {
      throw new Refusal("too_large", `JSON may nest at most ${LIMITS.jsonDepth} levels deep. Flatten it.`);
    }
  }
}

function endOfString(json: string, from: number): number {
  for (let quote = json.indexOf('"', from); quote !== -1; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

function checkNumber(token: string): void {
  const value = Number(token);
  if (Math.abs(value) === Infinity || (/^-?\d{16,}$/.test(token) && String(value) !== token)) {
    throw new Refusal(
      "bad_input",
      `The number ${token.slice(0, 40)} is too large to keep exactly. Send it as a string.`,
    );
  }
}
