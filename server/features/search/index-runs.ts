import { unpackValue } from "@/server/db/packing";
import type { App } from "@/server/engine/app";
import { followRuns } from "@/server/engine/jobs/follow-runs";
import { log } from "@/server/log";
import type { PlanHistory, Run } from "@/server/protocol/run/state";
import type { Plan } from "@/server/protocol/text";
import * as store from "./queries";
import { wordsToIndex } from "./words";

/** Servers that have added words since they last merged the index. */
const unmerged = new WeakSet<App>();

async function entryOf(app: App, { head, plan, indexed_revision }: store.StaleRun): Promise<store.Entry> {
  const { id: run_id, title, sequence, revision }: Run = JSON.parse(head);
  if (revision === indexed_revision) return { run_id, sequence, revision, words: null };
  const current = unpackValue<PlanHistory>(plan).revisions.at(-1);
  const text = current ? await app.bodies.read<Plan>(run_id, current.body) : null;
  return { run_id, sequence, revision, words: wordsToIndex(title, text).join(" ") };
}

export const indexerOf = followRuns({
  table: "search_entries",
  batch: 50,
  settlingMs: 3000,
  shareMs: { busy: 50, idle: 800 },
  cares: ({ sequence }) => sequence > 0,
  async update(app, ids) {
    const entries: store.Entry[] = [];
    for (const stale of await store.loadStaleRuns(app.db, ids)) {
      // A run purged meanwhile has no plan to read. After any other failure, the next round finds it again.
      await entryOf(app, stale).then(
        (entry) => entries.push(entry),
        (error) => log.debug({ err: error }, "Could not index a run"),
      );
    }
    if (entries.length === 0) return [];
    await store.saveEntries(app.db, entries);
    unmerged.add(app);
    return [];
  },
});

export async function indexForSearch(app: App): Promise<void> {
  const quiet = await indexerOf(app).tick();
  if (quiet && unmerged.delete(app)) await store.mergeNewWords(app.db);
}
