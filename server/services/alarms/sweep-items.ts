import type { App } from "@/server/services/context";
import { moveItem } from "@/server/services/inbox/move-item";
import { afterDeadline } from "@/server/services/inbox/standing";
import { sweep } from "@/server/services/sweep";
import { findDueItems } from "@/server/store/alarms";

/** Moves on every alarm whose deadline has passed, and ends snoozes. */
export function sweepItems(app: App): Promise<void> {
  return sweep({
    findDue: (limit) => findDueItems(app.db, new Date(), limit),
    keyOf: (item) => item.group_key ?? item.id,
    handle: (item) => moveItem(app, item, { rule: afterDeadline }),
  });
}
