import type { InboxItem } from "@/server/protocol/wire/inbox";

/** The address names the run too, so that it still opens once the item has left the list. */
export function itemHref(item: Pick<InboxItem, "id" | "run_id">): string {
  return `/?${new URLSearchParams({ item: item.id, run: item.run_id })}`;
}
