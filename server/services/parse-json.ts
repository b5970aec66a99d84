import { Refusal } from "@/server/protocol/refusal";

export type JsonLimits = { depth: number; values: number };

/** Refuses what parsing would choke on or silently change. Text that is not JSON throws a SyntaxError. */
export function parseJson(json: string, limits: JsonLimits): unknown {
  const tokens = /["[\]{},]|-?\d[\d.eE+-]*/g;
  let depth = 0;
  let values = 1;
  for (let token = tokens.exec(json)?.[0]; token; token = tokens.exec(json)?.[0]) {
    if (token === '"') tokens.lastIndex = endOfString(json, tokens.lastIndex);
    else if (token === "]" || token === "}") depth--;
    else if (token !== "[" && token !== "{" && token !== ",") checkNumber(token);
    else if (token !== "," && ++depth > limits.depth) {
      throw new Refusal("too_large", `JSON may nest at most ${limits.depth} levels deep. Flatten it.`);
    } else if (++values > limits.values) {
      // A value can take two bytes to send and a hundred to hold.
      throw new Refusal(
        "too_large",
        `JSON may hold at most ${limits.values.toLocaleString("en")} values. Send less at once.`,
      );
    }
  }
  return JSON.parse(json);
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
