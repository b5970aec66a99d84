import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { readPart } from "./read-part";

const POLL_MS = 100;

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Resolves once a transcript gains such a line, or has one in its last `backBytes`. */
export async function untilLine(path: string, isIt: (line: string) => boolean, backBytes = 0): Promise<void> {
  let read = Math.max(0, sizeOf(path) - backBytes);
  let unfinished = "";
  for (; ; await sleep(POLL_MS)) {
    const size = sizeOf(path);
    if (size <= read) continue;
    const lines = (unfinished + readPart(path, read, size - read)).split("\n");
    if (lines.some(isIt)) return;
    unfinished = lines.at(-1) ?? "";
    read = size;
  }
}
