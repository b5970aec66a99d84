import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { readPart } from "./read-part";

const CANCELLED = '"type":"info","content":"Request cancelled."';
const POLL_MS = 300;

/** On Esc, Gemini CLI notes it in the transcript, but lets the hook run on, and takes no message until it ends. */
export async function untilCancelled(path: string): Promise<void> {
  const start = statSync(path).size;
  let read = start;
  for (;;) {
    await sleep(POLL_MS);
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    // The last look may have ended in the middle of the words.
    const from = Math.max(start, read - CANCELLED.length);
    if (size > read && readPart(path, from, size - from).includes(CANCELLED)) return;
    read = size;
  }
}
