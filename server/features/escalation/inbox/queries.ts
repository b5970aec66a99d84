import type { Database } from "@/server/db/database";
import type { InboxItem, Prisma } from "@/server/db/generated/client";
import { prepared, Sql } from "@/server/db/sql";
import { oldestOpenItem } from "@/server/engine/store/inbox-items";
import type { Delivery, ListInboxInput } from "@/server/features/escalation/wire/inbox";
import type { Listed, PageWindow } from "@/server/features/search/queries";
import { MOST_COUNTED } from "@/server/protocol/paging";
import { OutageReason } from "@/server/protocol/run/records";

export type ItemRow = InboxItem & { owner_name: string | null; shared_by: number; deliveries: Delivery[] };

const NO_OUTAGE = OutageReason.options.map((reason) => `reason <> '${reason}'`).join(" AND ");

/** The key that `groupOf` gives an outage, in a query where `project` is the project's id. */
const outageGroup = (reason: OutageReason) => `'${reason}-' || project`;

export type ItemQuery = Pick<ListInboxInput, "view" | "outage"> &
  PageWindow & {
    projectIds: string[];
    personId: string;
    /** One item stands for all that an outage holds. */
    folded: boolean;
  };

/** Open items: alarms first, then the oldest. Closed ones: the newest first. */
export async function listItems(db: Database, query: ItemQuery): Promise<Listed[]> {
  const after = query.after ? await db.prisma.inboxItem.findUnique({ where: { id: query.after } }) : null;
  if (query.view === "done") return scan(db, query, null, after);
  const alarms = after && !after.alarm ? [] : await scan(db, query, true, after);
  if (alarms.length === query.limit || query.outage) return alarms;
  const rest = { ...query, limit: query.limit - alarms.length };
  return [...alarms, ...(await scan(db, rest, false, after?.alarm ? null : after))];
}

/** Where the items of `project` come from, each part by an index of its own. */
function sources(sql: Sql, { runIds, outage, folded }: ItemQuery, alarm: boolean | null): string[] {
  const all = "SELECT * FROM inbox_items";
  // OFFSET keeps the planner from walking the whole inbox in order, in the hope of meeting these runs.
  if (runIds) return [`${all} WHERE run_id = ANY(${sql.bind(runIds, "uuid[]")}) OFFSET 0`];
  if (alarm === null) return [all];
  if (outage) return [`${all} WHERE group_key = ${outageGroup(outage)}`];
  const groups = alarm ? OutageReason.options.map(outageGroup) : [];
  const outages = groups.map((group) =>
    folded ? oldestOpenItem(group) : `${all} WHERE group_key = ${group}`,
  );
  return [`${all} WHERE ${NO_OUTAGE}`, ...outages];
}

/** The open alarms, the other open items, or (null) the closed ones. */
async function scan(db: Database, query: ItemQuery, alarm: boolean | null, after: InboxItem | null) {
  const sql = new Sql();
  const [time, direction, beyond] =
    alarm === null ? (["closed_at", "DESC", "<"] as const) : (["opened_at", "ASC", ">"] as const);
  const conditions = [
    "project_id = project",
    alarm === null ? "closed_at IS NOT NULL" : `closed_at IS NULL AND alarm = ${alarm}`,
    query.outage && `reason = ${sql.bind(query.outage, "text")}`,
    query.view === "mine" &&
      `snoozed_until IS NULL AND (owner_id IS NULL OR owner_id = ${sql.bind(query.personId, "text")})`,
    after &&
      `(${time}, id) ${beyond} (${sql.bind(after[time], "timestamptz")}, ${sql.bind(after.id, "text")})`,
  ].filter(Boolean);
  const order = `ORDER BY ${time} ${direction}, id ${direction} LIMIT ${sql.bind(query.limit, "int")}`;
  const parts = sources(sql, query, alarm).map(
    (source) =>
      `(SELECT id, run_id, ${time} FROM (${source}) AS source WHERE ${conditions.join(" AND ")} ${order})`,
  );
  return db.query<Listed>({
    values: sql.values,
    text: `SELECT id, run_id FROM unnest(${sql.bind(query.projectIds, "uuid[]")}) AS project(project),
      LATERAL (${parts.join(" UNION ALL ")}) AS item ${order}`,
  });
}

const DELIVERIES_SHOWN = 20;

/** In the order of `ids`, with all that a page shows. */
export function loadItems(db: Database, ids: string[]): Promise<ItemRow[]> {
  const text = `WITH item AS (
      SELECT found.*, place FROM unnest($1::text[]) WITH ORDINALITY AS wanted(id, place),
      LATERAL (SELECT * FROM inbox_items WHERE id = wanted.id LIMIT 1) AS found
    ), size AS MATERIALIZED (
      SELECT group_key, (SELECT count(*)::int FROM (
        SELECT FROM inbox_items WHERE group_key = named.group_key AND closed_at IS NULL LIMIT ${MOST_COUNTED}
      ) AS counted) AS members
      FROM (SELECT DISTINCT group_key FROM item WHERE closed_at IS NULL AND group_key IS NOT NULL) AS named
    )
    SELECT item.*, (SELECT name FROM users WHERE users.id = owner_id) AS owner_name,
      coalesce(members, 1) AS shared_by,
      (SELECT coalesce(json_agg(newest), '[]') FROM (
        SELECT * FROM deliveries WHERE item.alarm AND alarm_id = coalesce(item.alarm_id, item.id)
        ORDER BY created_at DESC LIMIT ${DELIVERIES_SHOWN}
      ) AS newest) AS deliveries
    FROM item LEFT JOIN size ON size.group_key = item.group_key AND closed_at IS NULL ORDER BY place`;
  return db.query<ItemRow>({ text, values: [ids] });
}

/** Rows that are not snoozed, up to a thousand of each kind. */
export async function countOpenItems(
  db: Database,
  projectIds: string[],
): Promise<{ open: number; alarms: number }> {
  const count = (alarm: boolean) => `(SELECT count(*)::int FROM (
    SELECT FROM inbox_items WHERE project_id = ANY($1::uuid[]) AND closed_at IS NULL AND alarm = ${alarm}
      AND ${NO_OUTAGE} AND snoozed_until IS NULL
    LIMIT ${MOST_COUNTED}) AS counted)`;
  const outages = `(SELECT count(*)::int FROM unnest($1::uuid[]) AS project(project),
    unnest(ARRAY[${OutageReason.options.map(outageGroup).join(", ")}]) AS outage(key),
    LATERAL (${oldestOpenItem("outage.key")}) AS speaker WHERE snoozed_until IS NULL)`;
  const [{ alarms = 0, others = 0 } = {}] = await db.query<{ alarms: number; others: number }>(
    prepared(`SELECT ${count(true)} + ${outages} AS alarms, ${count(false)} AS others`, [projectIds]),
  );
  return { open: alarms + others, alarms };
}

/** Who holds an item and until when. The items of a group all have the same. */
export type Assignment = Pick<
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
    ? oldestOpenItem("$1")
    : "SELECT * FROM inbox_items WHERE id = $1 AND closed_at IS NULL";
  const [locked] = await tx.$queryRawUnsafe<InboxItem[]>(`${text} FOR UPDATE`, item.group_key ?? item.id);
  return locked;
}

export async function saveAssignment(tx: Prisma.TransactionClient, item: InboxItem, assignment: Assignment) {
  const { id, group_key } = item;
  const { owner_id, deadline, step, acknowledged_at, acknowledged_by, snoozed_until } = assignment;
  await tx.inboxItem.updateMany({
    where: { closed_at: null, ...(group_key ? { group_key } : { id }) },
    data: { owner_id, deadline, step, acknowledged_at, acknowledged_by, snoozed_until },
  });
}
