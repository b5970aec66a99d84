import { plural } from "@/server/protocol/text";
import { type InboxItem, MOST_COUNTED } from "@/server/protocol/wire/inbox";

export function isOutage({ reason, closed_at }: InboxItem): boolean {
  return reason === "reviewer_unavailable" && closed_at === null;
}

/** "12 runs": what shares this item's alarm. */
export function sharers({ shared_by }: InboxItem, noun: string): string {
  return `${plural(shared_by, noun)}${shared_by >= MOST_COUNTED ? " or more" : ""}`;
}
