import { setTimeout as sleep } from "node:timers/promises";
import type { Ctx, Person } from "@/server/engine/calls/caller";

export type ChangeBatch = { run_ids: string[]; inbox: boolean };

/** A burst of commits reaches a page as one batch in this time. */
const BATCH_MS = 300;

/** Ids only, of runs in the person's projects. The page reads them again through the usual procedures. */
export async function* followChanges({ app, caller, signal }: Ctx<Person>): AsyncGenerator<ChangeBatch> {
  const changed = new Map<string, string>();
  let inbox = false;
  let wake = () => {};
  const stop = app.changes.onChange((change) => {
    if (!caller.roles.has(change.project_id)) return;
    changed.set(change.run_id, change.project_id);
    inbox ||= change.inbox;
    wake();
  });
  signal?.addEventListener("abort", () => wake());
  try {
    while (!signal?.aborted) {
      if (changed.size === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        continue;
      }
      const projects = new Set(changed.values());
      const batch = { run_ids: [...changed.keys()], inbox };
      changed.clear();
      inbox = false;
      // The stream outlives the check that opened it. Ending it makes the page ask again.
      for (const id of projects) {
        if (!(await app.access.project(id)).members.some((member) => member.id === caller.id)) return;
      }
      yield batch;
      await sleep(BATCH_MS);
    }
  } finally {
    stop();
  }
}
