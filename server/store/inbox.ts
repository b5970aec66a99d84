import type { Attention, Run } from "@/server/protocol/run/state";
import {
  type Delivery,
  isOutage,
  type ListInboxInput,
  MOST_COUNTED,
  Outage,
} from "@/server/protocol/wire/inbox";
import type { Database } from "./database";
import type { InboxItem } from "./generated/client";
import type { Listed, Stretch } from "./search";
import { prepared, Sql, storable } from "./sql";

export type NewItem = Attention & {
  id: string;
  trace_id: string | null;
  owner_id: string | null;
  deadline: Date;
};
export type ItemChanges = { opened: NewItem[]; closed: { ids: string[]; at: string; by: string } | null };
export type ItemRow = InboxItem & { owner_name: string | null; shared_by: number; deliveries: Delivery[] };

const NO_OUTAGE = Outage.options.map((reason) => `reason <> '${reason}'`).join(" AND ");

/** The key that `groupOf` gives an outage, in a query where `project` is the project's id. */
const outageGroup = (reason: Outage) => `'${reason}-' || project`;

function groupOf(run: Run, item: NewItem): string | null {
  if (isOutage(item.reason)) return `${item.reason}-${run.project_id}`;
  return item.alarm && item.trace_id !== null ? `traces-${run.id}` : null;
}

/** The item whose alarm each of `items` goes out with: the first of its group, or itself. */
export function firstOfGroup(run: Run, items: NewItem[]): (item: NewItem) => NewItem {
  const firsts = new Map(items.toReversed().map((item) => [groupOf(run, item), item]));
  firsts.delete(null);
  return (item) => firsts.get(groupOf(run, item)) ?? item;
}

/** The oldest open item of a group speaks for it. */
export function speakerOf(group: string): string {
  return `SELECT * FROM inbox_items WHERE group_key = ${group} AND closed_at IS NULL ORDER BY opened_at, id LIMIT 1`;
}

/**
 * A part of the commit. An item whose group is open joins its alarm. Of two commits that each find it empty,
 * a unique index fails one, which is then decided again and joins.
 */
export function insertItems(sql: Sql, run: Run, items: NewItem[]): string {
  const first = firstOfGroup(run, items);
  const table = sql.table(items, {
    id: ["text", (item) => item.id],
    trace_id: ["text", (item) => item.trace_id],
    reason: ["text", (item) => item.reason],
    detail: ["text", (item) => storable(item.detail)],
    alarm: ["boolean", (item) => item.alarm],
    owner_id: ["text", (item) => item.owner_id],
    deadline: ["timestamptz", (item) => item.deadline],
    opened_at: ["timestamptz", (item) => item.since],
    group_key: ["text", (item) => groupOf(run, item)],
    alarm_id: ["text", (item) => groupOf(run, item) && first(item).id],
  });
  return `INSERT INTO inbox_items (run_id, project_id, run_title, id, trace_id, reason, detail, alarm, opened_at,
      group_key, alarm_id, owner_id, deadline, step, acknowledged_at, acknowledged_by, snoozed_until)
    SELECT head.id, ${sql.bind(run.project_id, "uuid")}, ${sql.bind(storable(run.title), "text")},
      new.id, new.trace_id, new.reason, new.detail, new.alarm, new.opened_at, new.group_key,
      coalesce(joined.alarm_id, new.alarm_id), coalesce(joined.owner_id, new.owner_id),
      coalesce(joined.deadline, new.deadline), coalesce(joined.step, 0),
      joined.acknowledged_at, joined.acknowledged_by, joined.snoozed_until
    FROM head, ${table} LEFT JOIN LATERAL (
      SELECT * FROM (${speakerOf("new.group_key")}) AS speaker WHERE new.group_key IS NOT NULL OFFSET 0
    ) AS joined ON true`;
}

/** A part of the commit. */
export function closeItems(sql: Sql, { ids, at, by }: NonNullable<ItemChanges["closed"]>): string {
  return `UPDATE inbox_items SET closed_at = ${sql.bind(at, "timestamptz")}, closed_by = ${sql.bind(storable(by), "text")}
    WHERE id = ANY(${sql.bind(ids, "text[]")}) AND EXISTS (SELECT FROM head)`;
}

export type ItemQuery = Pick<ListInboxInput, "view" | "outage"> &
  Stretch & {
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
  const groups = alarm ? Outage.options.map(outageGroup) : [];
  const outages = groups.map((group) => (folded ? speakerOf(group) : `${all} WHERE group_key = ${group}`));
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
    unnest(ARRAY[${Outage.options.map(outageGroup).join(", ")}]) AS outage(key),
    LATERAL (${speakerOf("outage.key")}) AS speaker WHERE snoozed_until IS NULL)`;
  const [{ alarms = 0, others = 0 } = {}] = await db.query<{ alarms: number; others: number }>(
    prepared(`SELECT ${count(true)} + ${outages} AS alarms, ${count(false)} AS others`, [projectIds]),
  );
  return { open: alarms + others, alarms };
}
