import type pg from "pg";

/** Enough queries in line to keep the database busy, and few enough that one more waits only a moment. */
const SHORT_LINE = 8;
const STALLED_MS = 50;

/**
 * While the database keeps up, this does nothing. Once its line is long, new calls wait here, each caller in a
 * line of its own, and the lines are served in rotation. So a flood delays its own sender, and whoever skips this waits little.
 */
export class FairQueue {
  private readonly lines = new Map<string, (() => void)[]>();
  /** Calls let in, less queries finished. A burst shows here before any of it has reached the database's line. */
  private expected = 0;
  private scheduled = false;
  /** Some calls make no query, and a database that is down releases no connection. */
  private readonly stalled = setTimeout(() => {
    this.expected = 0;
    this.schedule();
  }, STALLED_MS).unref();

  constructor(private readonly pool: pg.Pool) {
    pool.on("release", () => {
      this.expected = Math.max(this.expected - 1, 0);
      this.schedule();
    });
  }

  /** Undefined where the caller may go ahead at once. */
  take(caller: string): Promise<void> | undefined {
    if (this.lines.size === 0 && this.hasRoom()) {
      this.expected++;
      return undefined;
    }
    return new Promise((resolve) => {
      const line = this.lines.get(caller);
      if (line) line.push(resolve);
      else this.lines.set(caller, [resolve]);
      this.schedule();
    });
  }

  private hasRoom(): boolean {
    return Math.max(this.pool.waitingCount, this.expected - this.pool.options.max) < SHORT_LINE;
  }

  /** After the calls last let in have had the chance to join the database's line. */
  private schedule(): void {
    if (this.scheduled || this.lines.size === 0) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      const { idleCount, totalCount, waitingCount } = this.pool;
      const isIdle = totalCount > 0 && idleCount === totalCount && waitingCount === 0;
      if (isIdle) this.expected = 0;
      // Calls that make several queries would otherwise earn more room than there is.
      this.expected = Math.max(this.expected, waitingCount + totalCount - idleCount);
      while (this.lines.size > 0 && this.hasRoom()) this.admitNext();
      this.stalled.refresh();
      if (isIdle) this.schedule();
    });
  }

  private admitNext(): void {
    const [first] = this.lines;
    if (!first) return;
    const [caller, line] = first;
    this.expected++;
    this.lines.delete(caller);
    line.shift()?.();
    if (line.length > 0) this.lines.set(caller, line);
  }
}
