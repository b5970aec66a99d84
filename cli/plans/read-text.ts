import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { decodeText } from "@/local/decode-text";
import { LIMITS } from "@/server/protocol/limits";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

async function readAll(source: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of source) {
    bytes += chunk.length;
    if (bytes > LIMITS.planBytes) throw new Error(`it is larger than ${LIMITS.planBytes / 2 ** 20} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A stream's text exactly as it was saved, with its BOM and line endings. */
export async function readText(source: Readable, name: string): Promise<string> {
  try {
    return decodeText(await readAll(source));
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot read ${name}: ${CAUSES[code] ?? message}.`);
  }
}

export function readTextFile(path: string, name = path): Promise<string> {
  return readText(createReadStream(path), name);
}
