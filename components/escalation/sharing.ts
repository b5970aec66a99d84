import { plural } from "@/server/protocol/text";
import { type InboxItem, isOutage, MOST_COUNTED, type Outage } from "@/server/protocol/wire/inbox";

export function isOpenOutage(item: InboxItem): item is InboxItem & { reason: Outage } {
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
