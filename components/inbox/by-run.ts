import type { InboxItem } from "@/server/features/escalation/wire/inbox";
import { groupBy } from "@/server/protocol/group-by";

/** Items about a run's tasks share a group. Its alarms have their own, so that alarms still come first. */
export function groupOf({ id, run_id, trace_id, alarm }: InboxItem): string {
  return trace_id ? `${run_id} ${alarm}` : id;
}

/** Each group stands where its first item stood. */
export function byRun(items: InboxItem[]): InboxItem[] {
  return [...groupBy(items, groupOf).values()].flat();
}
