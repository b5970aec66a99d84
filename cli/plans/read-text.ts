import { createReadStream, statSync } from "node:fs";
import type { Readable } from "node:stream";
import { LIMITS } from "@/server/protocol/limits";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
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
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await readAll(source, limit));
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
