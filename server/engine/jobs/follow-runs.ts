import type { Database } from "@/server/db/database";
import { type App, perServer } from "@/server/engine/app";
import type { Change } from "@/server/engine/changes";
import { withLock } from "@/server/engine/lock";

export type FollowerOptions = {
  /** It has a row for each run, whose `sequence` says how current it is. */
  table: string;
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

/** Compares `limit` runs before the one named with their rows. `last` is null once the oldest has been seen. */
async function compareRuns(db: Database, table: string, before: string | null, limit: number) {
  // Not prepared: a plan made while the tables were small would go on scanning them.
  const [{ last = null, stale = [] } = {}] = await db.query<{ last: string | null; stale: string[] }>({
    text: `SELECT CASE WHEN count(*) = $2::int THEN min(id::text) END AS last,
        coalesce(array_agg(id::text ORDER BY id) FILTER (WHERE entry.sequence IS DISTINCT FROM runs.sequence), '{}') AS stale
      FROM (SELECT id, sequence FROM runs WHERE $1::uuid IS NULL OR id < $1 ORDER BY id DESC LIMIT $2::int) AS runs
      LEFT JOIN LATERAL (SELECT sequence FROM ${table} WHERE run_id = runs.id LIMIT 1) AS entry ON true`,
    values: [before, limit],
  });
  return { last, stale };
}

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
    private readonly options: FollowerOptions,
  ) {
    app.changes.onChange((change) => {
      if (!options.cares(change)) return;
      this.lastChange = performance.now();
      if (this.changed.size >= MOST_REMEMBERED) this.startOver();
      if (!this.changed.has(change.run_id)) this.changed.set(change.run_id, this.lastChange);
    });
  }

  /** Does a share of the work, and says whether all is quiet. */
  async tick(): Promise<boolean> {
    const { shareMs, settlingMs } = this.options;
    const now = performance.now();
    const idle = now - this.lastChange > 1000;
    if (this.changed.size < MOST_REMEMBERED / 2) await this.locked(() => this.checkMore());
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
    const { stale } = await compareRuns(this.app.db, this.options.table, null, count);
    for (const id of stale) this.changed.set(id, 0);
  }

  /** Updates what changed by `changedBy`, the newest first, until there is none left (true) or no time. */
  private async work(until: number, changedBy: number): Promise<boolean> {
    const step = async () => {
      const ids: string[] = [];
      for (const [id, since] of this.changed) if (since <= changedBy) ids.push(id);
      if (ids.length > 0) await this.update(ids.slice(-this.options.batch));
      else if (this.complete) return true;
      else await this.checkMore();
      return false;
    };
    while (!(await this.locked(step))) if (performance.now() >= until) return false;
    return true;
  }

  private async update(ids: string[]): Promise<void> {
    for (const id of ids) this.changed.delete(id);
    let again = ids;
    try {
      again = await this.options.update(this.app, ids);
    } finally {
      for (const id of again) this.changed.set(id, 0);
    }
  }

  private locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(`${this.options.table} ${this.app.url}`, work);
  }

  private startOver(): void {
    this.changed.clear();
    this.checkedDownTo = null;
    this.complete = false;
  }

  private async checkMore(): Promise<void> {
    const { table, batch } = this.options;
    const { last, stale } = await compareRuns(this.app.db, table, this.checkedDownTo, CHECKED_AT_ONCE);
    const missed = stale.filter((id) => !this.changed.has(id));
    for (const id of missed) this.changed.set(id, 0);
    this.checkedDownTo = last;
    // Many missed at once, as after a restore, are likely to have older company.
    if (missed.length > batch) this.complete = false;
    if (last === null) this.complete = true;
  }
}

export const followRuns = (options: FollowerOptions) => perServer((app) => new RunFollower(app, options));
