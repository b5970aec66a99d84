import { isUtf8 } from "node:buffer";
import { type BigIntStats, lstatSync, readFileSync } from "node:fs";

/** A path from the checkout's root, with one character for each of its bytes. */
export type RawPath = string;

const ESCAPES: Record<string, string> = {
  '"': '"',
  "\\": "\\",
  "\x07": "a",
  "\b": "b",
  "\t": "t",
  "\n": "n",
  "\v": "v",
  "\f": "f",
  "\r": "r",
};

export function quoteAsGit(path: RawPath): string {
  const escaped = (byte: string) => `\\${ESCAPES[byte] ?? byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${path.replace(/["\\]|[^ -~]/g, escaped)}"`;
}

/** The path as evidence spells it. */
export function shownPath(path: RawPath): string {
  const bytes = Buffer.from(path, "latin1");
  return isUtf8(bytes) && !path.startsWith('"') ? bytes.toString() : quoteAsGit(path);
}

export function onDisk(root: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")]);
}

/** Undefined where nothing can be found. A link is not followed. */
export function statOf(path: string | Buffer): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** One character for each byte. Empty where there is no file that may be read. */
export function rawText(path: string | Buffer): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** "a/b/c" gives "", "a/" and "a/b/". */
export function foldersAbove(path: RawPath): string[] {
  return ["", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
}
