import type { InboxItem } from "@/server/features/escalation/wire/inbox";
import { MOST_COUNTED } from "@/server/protocol/paging";
import { isOutage, type OutageReason } from "@/server/protocol/run/records";
import { plural } from "@/server/protocol/text";

export function isOpenOutage(item: InboxItem): item is InboxItem & { reason: OutageReason } {
  return isOutage(item.reason) && item.closed_at === null;
}

/** "12 runs": what shares this item's alarm. */
export function sharers({ shared_by }: InboxItem, noun: string): string {
  return `${plural(shared_by, noun)}${shared_by >= MOST_COUNTED ? " or more" : ""}`;
}

/** "An outage holds 12 runs". A budget also holds single tasks. */
export function whatIsHeld(item: InboxItem): string {
  return item.reason === "daily_budget"
    ? `The daily budget holds ${sharers(item, "item")}`
    : `An outage holds ${sharers(item, "run")}`;
}
