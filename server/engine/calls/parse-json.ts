import { RequestError } from "@/server/protocol/request-error";
import { scanJson } from "@/server/protocol/scan-json";

export type JsonLimits = { depth: number; values: number };

/** Refuses what parsing would choke on or silently change. Text that is not JSON throws a SyntaxError. */
export function parseJson(json: string, limits: JsonLimits): unknown {
  let values = 1;
  function onValue(depth: number) {
    if (depth > limits.depth)
      throw new RequestError("too_large", `JSON may nest at most ${limits.depth} levels deep. Flatten it.`);
    // A value can take two bytes to send and a hundred to hold.
    if (++values > limits.values) {
      const most = limits.values.toLocaleString("en");
      throw new RequestError("too_large", `JSON may hold at most ${most} values. Send less at once.`);
    }
  }
  scanJson(json, { onValue, onNumber: checkNumber, onRepeatedKey: refuseKey });
  return JSON.parse(json);
}

function refuseKey(key: string): never {
  throw new RequestError(
    "bad_input",
    `The key ${JSON.stringify(key.slice(0, 40))} is repeated in one object, so a value would be lost. Send it once, or send the text as a string.`,
  );
}

function checkNumber(token: string): void {
  const value = Number(token);
  if (Math.abs(value) === Infinity || (/^-?\d{16,}$/.test(token) && String(value) !== token)) {
    throw new RequestError(
      "bad_input",
      `The number ${token.slice(0, 40)} is too large to keep exactly. Send it as a string.`,
    );
  }
}
