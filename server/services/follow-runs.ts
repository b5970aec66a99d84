import type { Change } from "@/server/store/changes";
import { compareRuns, type Follower } from "@/server/store/follow-runs";
import type { App } from "./context";
import { takeTurn } from "./take-turns";

export type Following = {
  table: Follower;
  batch: number;
  /** A run's changes often follow each other quickly, and are cheaper taken together. */
  settlingMs: number;
  /** How long one tick may take. */
  shareMs: { busy: number; idle: number };
  cares(change: Change): boolean;
  /** Brings these runs' rows up to date, and returns those that need another go. */
  update(app: App, ids: string[]): Promise<string[]>;
};

const CHECKED_AT_ONCE = 500;
const MOST_REMEMBERED = 20_000;
const LONGEST_WAIT_MS = 5000;

/**
 * Keeps a table level with the runs, and adds nothing to a commit. It hears of changes as pages do.
 * For those that it missed, it also goes round all runs, the newest first, comparing sequences.
 */
class RunFollower {
  /** Runs to look at, and since when. */
  private readonly changed = new Map<string, number>();
  private lastChange = 0;
  private checkedDownTo: string | null = null;
  /** A whole round has been made, and no change was forgotten since. */
  private complete = false;

  constructor(
    private readonly app: App,
    private readonly following: Following,
  ) {
    app.changes.onChange((change) => {
      if (!following.cares(change)) return;
      this.lastChange = performance.now();
      if (this.changed.size >= MOST_REMEMBERED) this.startOver();
      if (!this.changed.has(change.run_id)) this.changed.set(change.run_id, this.lastChange);
    });
  }

  /** Does a share of the work, and says whether all is quiet. */
  async tick(): Promise<boolean> {
    const { shareMs, settlingMs } = this.following;
    const now = performance.now();
    const idle = now - this.lastChange > 1000;
    if (this.changed.size < MOST_REMEMBERED / 2) await this.inTurn(() => this.checkMore());
    await this.work(now + (idle ? shareMs.idle : shareMs.busy), now - settlingMs);
    return idle && this.changed.size === 0;
  }

  /** Takes in all that has changed so far. False if there is too much to wait for. */
  catchUp(): Promise<boolean> {
    const now = performance.now();
    return this.work(now + LONGEST_WAIT_MS, now);
  }

  /** Word of another replica's commit may still be on its way, or lost. It is likeliest to be of a new run. */
  async checkNewest(count: number): Promise<void> {
    const { stale } = await compareRuns(this.app.db, this.following.table, null, count);
    for (const id of stale) this.changed.set(id, 0);
  }

  /** Updates what changed by `changedBy`, the newest first, until there is none left (true) or no time. */
  private async work(until: number, changedBy: number): Promise<boolean> {
    const step = async () => {
      const ids: string[] = [];
      for (const [id, since] of this.changed) if (since <= changedBy) ids.push(id);
      if (ids.length > 0) await this.update(ids.slice(-this.following.batch));
      else if (this.complete) return true;
      else await this.checkMore();
      return false;
    };
    while (!(await this.inTurn(step))) if (performance.now() >= until) return false;
    return true;
  }

  private async update(ids: string[]): Promise<void> {
    for (const id of ids) this.changed.delete(id);
    let again = ids;
    try {
      again = await this.following.update(this.app, ids);
    } finally {
      for (const id of again) this.changed.set(id, 0);
    }
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    return takeTurn(`${this.following.table} ${this.app.url}`, work);
  }

  private startOver(): void {
    this.changed.clear();
    this.checkedDownTo = null;
    this.complete = false;
  }

  private async checkMore(): Promise<void> {
    const { table, batch } = this.following;
    const { last, stale } = await compareRuns(this.app.db, table, this.checkedDownTo, CHECKED_AT_ONCE);
    const missed = stale.filter((id) => !this.changed.has(id));
    for (const id of missed) this.changed.set(id, 0);
    this.checkedDownTo = last;
    // Many missed at once, as after a restore, are likely to have older company.
    if (missed.length > batch) this.complete = false;
    if (last === null) this.complete = true;
  }
}

/** Gives each server its one follower, from the first call on. */
export function followRuns(following: Following): (app: App) => RunFollower {
  const followers = new WeakMap<App, RunFollower>();
  return (app) => {
    const follower = followers.get(app) ?? new RunFollower(app, following);
    followers.set(app, follower);
    return follower;
  };
}
