import { LRUCache } from "lru-cache";
import { Access } from "./access";
import { Bodies } from "./bodies";
import { Changes } from "./changes";
import { type DatabaseOptions, openDatabase } from "./database";
import { Queue } from "./queue";
import type { Stored } from "./runs";
import { Seen } from "./seen";
import { Spending } from "./spending";

export async function openStore(options: DatabaseOptions) {
  const db = await openDatabase(options);
  const changes = new Changes(db);
  const access = new Access(db);
  const bodies = new Bodies(db);
  /** Runs as this process last committed them. Only a guess: the commit's guard has the last word. */
  const recentRuns = new LRUCache<string, Stored>({
    maxSize: 4 * 1024 * 1024,
    sizeCalculation: ({ state }) =>
      4000 + state.plan.findings.reduce((size, finding) => size + finding.detail.length + 500, 0),
  });
  const seen = new Seen(db, (runs) => {
    for (const { id, project_id, version } of runs) {
      const recent = recentRuns.peek(id);
      if (recent) recent.seen_version = Math.max(recent.seen_version, version);
      changes.publish({ run_id: id, project_id, sequence: 0, inbox: false, traces: [] });
    }
  });

  changes.onSignal("access", () => access.forgetAll());
  changes.onSignal("purge", () => {
    bodies.forgetAll();
    recentRuns.clear();
  });

  try {
    await changes.start();
    const queue = await Queue.start(db);
    const close = async () => {
      await Promise.all([seen.flush(), queue.stop()]);
      await changes.stop();
      await db.close();
    };
    return { db, changes, access, bodies, recentRuns, seen, spending: new Spending(db), queue, close };
  } catch (error) {
    await changes.stop();
    await db.close();
    throw error;
  }
}

export type Store = Awaited<ReturnType<typeof openStore>>;
