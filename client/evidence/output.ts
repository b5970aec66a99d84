import { stripVTControlCharacters } from "node:util";
import { withLineFeeds } from "@/server/protocol/text";

/** Of each end of a flood. Far more than is sent, so that secrets are masked whole before anything is cut. */
const KEPT_BYTES = 128 * 1024;
/** Where a flood was cut, this much may be the rest of a secret that can no longer be recognised. */
const EDGE_CHARACTERS = 8000;
const NOTICE_CHARACTERS = 60;

/** Keeps the start and the end of what a check prints. */
export class Output {
  private start = Buffer.alloc(0);
  private readonly end: Buffer[] = [];
  private endBytes = 0;
  private droppedBytes = 0;

  add(chunk: Buffer): void {
    if (this.start.length < KEPT_BYTES) {
      this.start = Buffer.concat([this.start, chunk]);
      return;
    }
    this.end.push(chunk);
    this.endBytes += chunk.length;
    while (this.endBytes - (this.end[0]?.length ?? 0) >= KEPT_BYTES) {
      const dropped = this.end.shift()?.length ?? 0;
      this.endBytes -= dropped;
      this.droppedBytes += dropped;
    }
  }

  text(most: number, mask: (text: string) => string): string {
    const clean = (...chunks: Buffer[]) =>
      mask(
        withLineFeeds(stripVTControlCharacters(Buffer.concat(chunks).toString())).replace(
          /[^\P{Cc}\n\t]/gu,
          "",
        ),
      );
    // A test run's last words usually say the most.
    const startLength = Math.floor(most / 3);
    const endLength = most - startLength - NOTICE_CHARACTERS;
    function joined(start: string, end: string, length: number): string {
      const [first, last] = [start.slice(0, startLength), end.slice(-endLength)];
      const count = (length - first.length - last.length).toLocaleString("en");
      return `${first}\n[about ${count} characters left out]\n${last}`.toWellFormed();
    }
    if (this.droppedBytes === 0) {
      const whole = clean(this.start, ...this.end);
      return whole.length <= most ? whole : joined(whole, whole, whole.length);
    }
    const [start, end] = [clean(this.start), clean(...this.end)];
    const length = start.length + this.droppedBytes + end.length;
    return joined(start.slice(0, -EDGE_CHARACTERS), end.slice(EDGE_CHARACTERS), length);
  }
}
