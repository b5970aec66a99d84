import type { Readable } from "node:stream";
import { LIMITS } from "@/server/protocol/limits";
import { isJsonObject, type JsonObject } from "@/server/protocol/text";

/** An agent writes its event at once. */
const SILENCE_MS = 10_000;
const [QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('"\\{}');

/** Fed an object's bytes in pieces, it gives the length of the piece that closes it, up to the last brace. */
function endFinder(): (chunk: Buffer) => number | undefined {
  let depth = 0;
  let inString = false;
  let escaped = false;
  return (chunk) => {
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      if (escaped) escaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) escaped = byte === BACKSLASH;
      else if (byte === OPEN) depth++;
      else if (byte === CLOSE && --depth <= 0) return index + 1;
    }
  };
}

function readObject(source: Readable): Promise<Buffer> {
  const findEnd = endFinder();
  const chunks: Buffer[] = [];
  let bytes = 0;
  return new Promise((resolve, reject) => {
    const silence = setTimeout(() => finish(new Error("The hook's event did not arrive whole.")), SILENCE_MS);
    function finish(error?: Error) {
      clearTimeout(silence);
      source.off("data", take);
      if (error) reject(error);
      else resolve(Buffer.concat(chunks));
    }
    function take(chunk: Buffer) {
      const end = findEnd(chunk);
      chunks.push(chunk.subarray(0, end));
      bytes += chunk.length;
      silence.refresh();
      if (bytes > LIMITS.requestBytes) {
        finish(new Error(`The hook's event is larger than ${LIMITS.requestBytes / 2 ** 20} MB.`));
      } else if (end) finish();
    }
    source.on("error", finish).on("end", finish).on("data", take);
  });
}

/** Does not wait for the input's end, which a caller may leave open. */
export async function readEvent(source: Readable): Promise<JsonObject> {
  const bytes = await readObject(source);
  try {
    const event: unknown = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    if (isJsonObject(event)) return event;
  } catch {}
  throw new Error("The hook's event is not a JSON object in UTF-8.");
}
