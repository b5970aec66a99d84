import { setTimeout as sleep } from "node:timers/promises";
import type { Ctx, Person } from "@/server/services/context";

export type ChangeBatch = { run_ids: string[]; inbox: boolean };

/** A burst of commits reaches a page as one batch in this time. */
const BATCH_MS = 150;

/** Ids only, of runs in the person's projects. The page reads them again through the usual procedures. */
export async function* followChanges({ app, caller, signal }: Ctx<Person>): AsyncGenerator<ChangeBatch> {
  const runIds = new Set<string>();
  let inbox = false;
  let wake = () => {};
  const stop = app.changes.onChange((change) => {
    if (!caller.roles.has(change.project_id)) return;
    runIds.add(change.run_id);
    inbox ||= change.inbox;
    wake();
  });
  signal?.addEventListener("abort", () => wake());
  try {
    while (!signal?.aborted) {
      if (runIds.size === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        continue;
      }
      const batch = { run_ids: [...runIds], inbox };
      runIds.clear();
      inbox = false;
      yield batch;
      await sleep(BATCH_MS);
    }
  } finally {
    stop();
  }
}
