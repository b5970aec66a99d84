import { log } from "@/server/log";
import type { PlanHistory, Run } from "@/server/protocol/run/state";
import type { Plan } from "@/server/protocol/text";
import type { App } from "@/server/services/context";
import { takeTurn } from "@/server/services/take-turns";
import * as store from "@/server/store/search";
import { wordsToIndex } from "./words";

const BATCH = 50;
const CHECKED_AT_ONCE = 500;
const MOST_REMEMBERED = 20_000;
/** Revisions often follow each other quickly, and only the last is worth indexing. */
const SETTLING_MS = 3000;
/** How much of each second indexing may take. */
const SHARE_MS = { busy: 50, idle: 800 };
const LONGEST_SEARCH_WAIT_MS = 5000;

/**
 * Keeps the search entries level with the runs, and adds nothing to a commit. It hears of changes as pages do.
 * For those that it missed, it also goes round all runs, the newest first, comparing sequences.
 */
class Indexer {
  /** Runs to look at, and since when. */
  private readonly changed = new Map<string, number>();
  private lastChange = 0;
  private checkedDownTo: string | null = null;
  /** A whole round has been made, and no change was forgotten since. */
  private complete = false;
  private unmerged = true;

  constructor(private readonly app: App) {
    app.changes.onChange(({ run_id, sequence }) => {
      if (sequence === 0) return;
      this.lastChange = Date.now();
      if (this.changed.size >= MOST_REMEMBERED) this.startOver();
      if (!this.changed.has(run_id)) this.changed.set(run_id, this.lastChange);
    });
  }

  async tick(): Promise<void> {
    const now = Date.now();
    const idle = now - this.lastChange > 1000;
    const until = now + (idle ? SHARE_MS.idle : SHARE_MS.busy);
    if (this.changed.size < MOST_REMEMBERED / 2) await this.inTurn(() => this.checkMore());
    await this.work(until, now - SETTLING_MS);
    if (!idle || !this.unmerged || this.changed.size > 0) return;
    this.unmerged = false;
    await store.mergeNewWords(this.app.db);
  }

  catchUp(): Promise<void> {
    const now = Date.now();
    return this.work(now + LONGEST_SEARCH_WAIT_MS, now);
  }

  /** Indexes what changed by `changedBy`, the newest first, until there is none left or no time. */
  private async work(until: number, changedBy: number): Promise<void> {
    const step = async () => {
      const ids: string[] = [];
      for (const [id, since] of this.changed) if (since <= changedBy) ids.push(id);
      if (ids.length > 0) await this.index(ids.slice(-BATCH));
      else if (this.complete) return false;
      else await this.checkMore();
      return Date.now() < until;
    };
    while (await this.inTurn(step));
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    return takeTurn(`search ${this.app.url}`, work);
  }

  private startOver(): void {
    this.changed.clear();
    this.checkedDownTo = null;
    this.complete = false;
  }

  private async checkMore(): Promise<void> {
    const { last, stale } = await store.checkEntries(this.app.db, this.checkedDownTo, CHECKED_AT_ONCE);
    const missed = stale.filter((id) => !this.changed.has(id));
    for (const id of missed) this.changed.set(id, 0);
    this.checkedDownTo = last;
    // Many missed at once, as after a restore, are likely to have older company.
    if (missed.length > BATCH) this.complete = false;
    if (last === null) this.complete = true;
  }

  private async index(ids: string[]): Promise<void> {
    const { db } = this.app;
    for (const id of ids) this.changed.delete(id);
    const entries: store.Entry[] = [];
    for (const stale of await store.loadStaleRuns(db, ids)) {
      // A run purged meanwhile has no plan to read. After any other failure, the next round finds it again.
      await this.entryOf(stale).then(
        (entry) => entries.push(entry),
        (error) => log.debug({ err: error }, "Could not index a run"),
      );
    }
    if (entries.length === 0) return;
    await store.saveEntries(db, entries);
    this.unmerged = true;
  }

  private async entryOf({ head, plan, indexed_revision }: store.StaleRun): Promise<store.Entry> {
    const { id: run_id, title, sequence, revision }: Run = JSON.parse(head);
    if (revision === indexed_revision) return { run_id, sequence, revision, words: null };
    const current = (JSON.parse(plan) as PlanHistory).revisions.at(-1);
    const text = current ? await this.app.bodies.read<Plan>(run_id, current.body) : null;
    return { run_id, sequence, revision, words: wordsToIndex(title, text).join(" ") };
  }
}

const indexers = new WeakMap<App, Indexer>();

function indexerOf(app: App): Indexer {
  const indexer = indexers.get(app) ?? new Indexer(app);
  indexers.set(app, indexer);
  return indexer;
}

export function indexForSearch(app: App): Promise<void> {
  return indexerOf(app).tick();
}

/** Before a search, so that it finds a run made a moment ago. */
export function catchUpForSearch(app: App): Promise<void> {
  return indexerOf(app).catchUp();
}
