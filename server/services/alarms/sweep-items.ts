import type { App } from "@/server/services/context";
import { moveItem } from "@/server/services/inbox/move-item";
import { afterDeadline } from "@/server/services/inbox/standing";
import { findDueItems } from "@/server/store/alarms";

const BATCH = 100;
const LONGEST_SWEEP_MS = 2000;

/** Moves on every alarm whose deadline has passed, and ends snoozes. */
export async function sweepItems(app: App): Promise<void> {
  const until = Date.now() + LONGEST_SWEEP_MS;
  while (Date.now() < until) {
    const due = await findDueItems(app.db, new Date(), BATCH);
    const oneOfEachAlarm = new Map(due.map((item) => [item.group_key ?? item.id, item]));
    for (const item of oneOfEachAlarm.values()) await moveItem(app, item, { rule: afterDeadline });
    if (due.length < BATCH) return;
  }
}
