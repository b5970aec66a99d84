import { createHash } from "node:crypto";
import { pipeline, type Readable } from "node:stream";
import split from "split2";
import { holdsNul, NOT_UTF8 } from "@/local/decode-text";

// Backups and exports are JSON Lines whose last line is the SHA-256 of all the others. That catches a file that
// was cut off or edited. It is not a signature: whoever rewrites a file can also write its last line.

const CHUNK_CHARACTERS = 256 * 1024;
const LONGEST_LINE = 256 * 2 ** 20;
const endLine = (digest: string) => JSON.stringify({ end: true, sha256: digest });

const NOT_GZIP =
  "it is not gzip data, as a backup is. Saving a backup as text, such as the UTF-16 that PowerShell's > writes, ruins it: name the file to `countersign backup` instead";

/** The file cannot be used. The message says why, as the end of a sentence about it. */
export class BadFile extends Error {}

/** The lines in large chunks, then the last line. */
export async function* seal(lines: AsyncIterable<string>): AsyncGenerator<string> {
  const hash = createHash("sha256");
  for await (const chunk of inChunks(lines)) {
    hash.update(chunk);
    yield chunk;
  }
  yield `${endLine(hash.digest("hex"))}\n`;
}

export async function* inChunks(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let chunk = "";
  for await (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = "";
  }
  if (chunk) yield chunk;
}

async function* linesOf(file: Readable, maxLength: number): AsyncGenerator<string> {
  try {
    // Errors reach the reader through the last stream.
    yield* pipeline(file, split("\n", { maxLength, readableHighWaterMark: 1 }), () => {});
  } catch (error) {
    const { message, syscall } = error as NodeJS.ErrnoException;
    if (syscall) throw error;
    if (message === "incorrect header check") throw new BadFile(NOT_GZIP);
    throw new BadFile(`it is cut off, damaged or of another kind (${message})`);
  }
}

/** The lines before the last. Nothing read may count until this has ended without throwing. */
export async function* unseal(file: Readable, longestLine = LONGEST_LINE): AsyncGenerator<string> {
  const hash = createHash("sha256");
  let ended = false;
  for await (const saved of linesOf(file, longestLine)) {
    // Trimming takes off the byte order mark and carriage returns that an editor or git may have added.
    const line = saved.trim();
    if (!line) continue;
    if (holdsNul(line)) throw new BadFile(NOT_UTF8);
    if (ended) throw new BadFile("it goes on after its last line");
    if (!line.startsWith('{"end":')) {
      hash.update(line).update("\n");
      yield line;
      continue;
    }
    if (line !== endLine(hash.digest("hex"))) throw new BadFile("it was altered: its checksum differs");
    ended = true;
  }
  if (!ended) throw new BadFile("it is cut off: its last line is missing");
}

export function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    throw new BadFile("it is cut off, damaged or of another kind (a line is not JSON)");
  }
}

export function requireFormat(header: unknown, format: string, newestVersion: number, what: string): void {
  const { format: found, version } = (header ?? {}) as Record<string, unknown>;
  if (found !== format || typeof version !== "number") throw new BadFile(`it is not ${what}`);
  if (version > newestVersion) throw new BadFile("a newer version of Countersign wrote it; upgrade first");
}

export async function refusingBadFile<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof BadFile)) throw error;
    throw new BadFile(`The file is refused: ${error.message}. Nothing was changed.`);
  }
}
