import { closeSync, openSync, readSync } from "node:fs";

/** Some bytes of a transcript, as text. */
export function readPart(path: string, position: number, length: number): string {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.toString("utf8", 0, readSync(file, bytes, { position }));
  } finally {
    closeSync(file);
  }
}
