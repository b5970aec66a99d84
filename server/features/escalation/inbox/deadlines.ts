import type { App } from "@/server/engine/app";
import { sweep } from "@/server/engine/jobs/sweep";
import { afterDeadline } from "./assignment";
import { findDueItems } from "./queries";
import { updateItem } from "./update-item";

/** Moves on every alarm whose deadline has passed, and ends snoozes. */
export function sweepItems(app: App): Promise<void> {
  return sweep({
    findDue: (limit) => findDueItems(app.db, new Date(), limit),
    keyOf: (item) => item.group_key ?? item.id,
    handle: (item) => updateItem(app, item, { rule: afterDeadline }),
  });
}
