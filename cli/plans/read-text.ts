import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { decodeText } from "@/local/decode-text";
import { LIMITS } from "@/server/protocol/limits";
import { messageOf } from "@/server/protocol/text";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

async function readAll(source: Readable, most: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of source) {
    bytes += chunk.length;
    if (bytes > most) throw new Error(`it is larger than ${most / 2 ** 20} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A stream's text exactly as it was saved, with its BOM and line endings. */
export async function readText(
  source: Readable,
  name: string,
  mostBytes: number = LIMITS.planBytes,
): Promise<string> {
  try {
    return decodeText(await readAll(source, mostBytes));
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot read ${name}: ${CAUSES[code] ?? message}.`);
  }
}

export function readTextFile(path: string, name = path, mostBytes?: number): Promise<string> {
  return readText(createReadStream(path), name, mostBytes);
}

/** `parse` throws the cause of a refusal. It gets the text without a BOM. */
export async function parseFile<Content>(path: string, parse: (text: string) => Content): Promise<Content> {
  const text = await readTextFile(path, path, LIMITS.requestBytes);
  try {
    return parse(text.replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new Error(`Cannot use ${path}: ${messageOf(error)}.`);
  }
}
