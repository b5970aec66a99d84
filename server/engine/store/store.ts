import { LRUCache } from "lru-cache";
import { type DatabaseOptions, openDatabase } from "@/server/db/database";
import { Changes } from "@/server/engine/changes";
import { Queue } from "@/server/engine/jobs/queue";
import { Access } from "./access";
import { Bodies } from "./bodies";
import type { StoredRun } from "./runs";
import { SeenVersions } from "./seen";
import { Spending } from "./spending";

export async function openStore(options: DatabaseOptions, queues: string[]) {
  const db = await openDatabase(options);
  const changes = new Changes(db);
  const access = new Access(db);
  const bodies = new Bodies(db);
  /** Runs as this process last committed them. Only a guess: the commit's guard has the last word. */
  const recentRuns = new LRUCache<string, StoredRun>({
    maxSize: 4 * 1024 * 1024,
    sizeCalculation: ({ state }) =>
      4000 + state.plan.findings.reduce((size, finding) => size + finding.detail.length + 500, 0),
  });
  const seen = new SeenVersions(db, (runs) => {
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
    const queue = await Queue.start(db, queues);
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
