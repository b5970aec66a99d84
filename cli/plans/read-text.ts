import { createReadStream, statSync } from "node:fs";
import type { Readable } from "node:stream";
import { decodeText } from "@/local/decode-text";
import { LIMITS } from "@/server/protocol/limits";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

/** By events: iterating over a stream takes a hook longer to set up than to read its event. */
function readAll(source: Readable, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  return new Promise((resolve, reject) => {
    source.on("error", reject).on("end", () => resolve(Buffer.concat(chunks)));
    source.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > limit) source.destroy(new Error(`it is larger than ${limit / 2 ** 20} MB`));
      else chunks.push(chunk);
    });
  });
}

/** A stream's text exactly as it was saved, with its BOM and line endings. */
export async function readText(
  source: Readable,
  name: string,
  limit: number = LIMITS.planBytes,
): Promise<string> {
  try {
    return decodeText(await readAll(source, limit));
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot read ${name}: ${CAUSES[code] ?? message}.`);
  }
}

export function readTextFile(path: string, name = path): Promise<string> {
  return readText(createReadStream(path), name);
}

/** False for a pipe or a device, whose reading may never end. */
export function isRegularFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}
