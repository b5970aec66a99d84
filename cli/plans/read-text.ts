import { createReadStream, statSync } from "node:fs";
import type { Readable } from "node:stream";
import { LIMITS } from "@/server/protocol/limits";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8",
};

/** A stream's text exactly as it was saved, with its BOM and line endings. */
export async function readText(
  source: Readable,
  name: string,
  limit: number = LIMITS.planBytes,
): Promise<string> {
  try {
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of source) {
      bytes += chunk.length;
      if (bytes > limit) throw new Error(`it is larger than ${limit / 2 ** 20} MB`);
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(Buffer.concat(chunks));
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
