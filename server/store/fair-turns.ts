import type pg from "pg";

/** Enough queries in line to keep the database busy, and few enough that one more waits only a moment. */
const SHORT_LINE = 8;

/**
 * While the database keeps up, this does nothing. Once its line is long, new calls wait here, each caller in a
 * line of its own, and the lines take turns. So a flood delays its own sender, and whoever skips this waits little.
 */
export class FairTurns {
  private readonly lines = new Map<string, (() => void)[]>();
  private scheduled = false;

  constructor(private readonly pool: Pick<pg.Pool, "waitingCount" | "on">) {
    pool.on("release", () => this.schedule());
  }

  /** Undefined where the caller may go ahead at once. */
  take(caller: string): Promise<void> | undefined {
    if (this.lines.size === 0 && this.pool.waitingCount < SHORT_LINE) return undefined;
    return new Promise((resolve) => {
      const line = this.lines.get(caller);
      if (line) line.push(resolve);
      else this.lines.set(caller, [resolve]);
      this.schedule();
    });
  }

  /** After the calls last let in have had the chance to join the database's line. */
  private schedule(): void {
    if (this.scheduled || this.lines.size === 0) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      const room = SHORT_LINE - this.pool.waitingCount;
      for (let admitted = 0; admitted < room; admitted++) this.admitNext();
      if (room > 0) this.schedule();
      // A database that is down releases no connection, and its line empties by failing.
      else this.retry.refresh();
    });
  }

  private readonly retry = setTimeout(() => this.schedule(), 50).unref();

  private admitNext(): void {
    const [first] = this.lines;
    if (!first) return;
    const [caller, line] = first;
    this.lines.delete(caller);
    line.shift()?.();
    if (line.length > 0) this.lines.set(caller, line);
  }
}
