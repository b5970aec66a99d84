import type { Occasion } from "@/server/protocol/wire/inbox";
import type { Database } from "./database";
import type { InboxItem, Prisma } from "./generated/client";
import { speakerOf } from "./inbox";

/** One step of an alarm, on one channel. */
export type AlarmJob = {
  run_id: string;
  alarm_id: string;
  step: number;
  occasion: Occasion;
  channel_id: string;
};

/** Who holds an item and until when. The items of a group all have the same. */
export type Standing = Pick<
  InboxItem,
  "owner_id" | "deadline" | "step" | "acknowledged_at" | "acknowledged_by" | "snoozed_until"
>;

export function alarmIdOf(item: InboxItem): string {
  return item.alarm_id ?? item.id;
}

/** The item that stands for an alarm now: while any that shares it is open, an open one. */
export async function findAlarm(db: Database, alarmId: string): Promise<InboxItem | null> {
  const item = await db.prisma.inboxItem.findUnique({ where: { id: alarmId } });
  if (item && alarmIdOf(item) !== alarmId) return null;
  if (item && !(item.closed_at && item.group_key)) return item;
  // The item that raised it has been closed or purged.
  const heir = await db.prisma.inboxItem.findFirst({
    where: { closed_at: null, group_key: item?.group_key ?? { not: null }, alarm_id: alarmId },
    orderBy: [{ opened_at: "asc" }, { id: "asc" }],
  });
  return heir ?? item;
}

export function findDueItems(db: Database, now: Date, limit: number): Promise<InboxItem[]> {
  return db.query<InboxItem>({
    text: `SELECT * FROM inbox_items
      WHERE closed_at IS NULL AND (alarm OR snoozed_until IS NOT NULL) AND deadline <= $1 ORDER BY deadline LIMIT $2`,
    values: [now, limit],
  });
}

/** Locks the item, or the one that speaks for its group, so that a step takes effect once. Undefined if closed. */
export async function lockItem(
  tx: Prisma.TransactionClient,
  item: InboxItem,
): Promise<InboxItem | undefined> {
  const text = item.group_key
    ? speakerOf("$1")
    : "SELECT * FROM inbox_items WHERE id = $1 AND closed_at IS NULL";
  const [locked] = await tx.$queryRawUnsafe<InboxItem[]>(`${text} FOR UPDATE`, item.group_key ?? item.id);
  return locked;
}

export async function saveStanding(tx: Prisma.TransactionClient, item: InboxItem, standing: Standing) {
  const { id, group_key } = item;
  const { owner_id, deadline, step, acknowledged_at, acknowledged_by, snoozed_until } = standing;
  await tx.inboxItem.updateMany({
    where: { closed_at: null, ...(group_key ? { group_key } : { id }) },
    data: { owner_id, deadline, step, acknowledged_at, acknowledged_by, snoozed_until },
  });
}
