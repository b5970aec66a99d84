import type { Attention, Run } from "@/server/protocol/run/state";
import type { ListInboxInput } from "@/server/protocol/wire/inbox";
import type { Database } from "./database";
import type { InboxItem } from "./generated/client";
import { prepared, Sql, storable } from "./sql";

export type NewItem = Attention & {
  id: string;
  trace_id: string | null;
  owner_id: string | null;
  deadline: Date;
};
export type ItemChanges = { opened: NewItem[]; closed: { ids: string[]; at: string; by: string } | null };
export type ItemRow = InboxItem & { owner_name: string | null };

/** A part of the commit. */
export function insertItems(sql: Sql, run: Run, items: NewItem[]): string {
  const table = sql.table(items, {
    id: ["text", (item) => item.id],
    trace_id: ["text", (item) => item.trace_id],
    reason: ["text", (item) => item.reason],
    detail: ["text", (item) => storable(item.detail)],
    alarm: ["boolean", (item) => item.alarm],
    owner_id: ["text", (item) => item.owner_id],
    deadline: ["timestamptz", (item) => item.deadline],
    opened_at: ["timestamptz", (item) => item.since],
  });
  return `INSERT INTO inbox_items
      (run_id, project_id, run_title, id, trace_id, reason, detail, alarm, owner_id, deadline, opened_at)
    SELECT head.id, ${sql.bind(run.project_id, "uuid")}, ${sql.bind(storable(run.title), "text")}, new.*
    FROM head, ${table}`;
}

/** A part of the commit. */
export function closeItems(sql: Sql, { ids, at, by }: NonNullable<ItemChanges["closed"]>): string {
  return `UPDATE inbox_items SET closed_at = ${sql.bind(at, "timestamptz")}, closed_by = ${sql.bind(storable(by), "text")}
    WHERE id = ANY(${sql.bind(ids, "text[]")}) AND EXISTS (SELECT FROM head)`;
}

export type ItemQuery = Pick<ListInboxInput, "view" | "limit"> & {
  projectIds: string[];
  personId: string;
  /** The id of the last item of the page before. */
  after: string | null;
};

/** Open items: alarms first, then the oldest. Closed ones: the newest first. */
export async function listItems(db: Database, query: ItemQuery): Promise<ItemRow[]> {
  const after = query.after ? await db.prisma.inboxItem.findUnique({ where: { id: query.after } }) : null;
  if (query.view === "done") return scan(db, query, null, after);
  const alarms = after && !after.alarm ? [] : await scan(db, query, true, after);
  if (alarms.length > query.limit) return alarms;
  const rest = { ...query, limit: query.limit - alarms.length };
  return [...alarms, ...(await scan(db, rest, false, after?.alarm ? null : after))];
}

/** One index scan a project, of the open alarms, the other open items, or (null) the closed ones. */
async function scan(db: Database, query: ItemQuery, alarm: boolean | null, after: InboxItem | null) {
  const sql = new Sql();
  const [time, direction, beyond] =
    alarm === null ? (["closed_at", "DESC", "<"] as const) : (["opened_at", "ASC", ">"] as const);
  const conditions = [
    "project_id = project",
    alarm === null ? "closed_at IS NOT NULL" : `closed_at IS NULL AND alarm = ${alarm}`,
    query.view === "mine" && `(owner_id IS NULL OR owner_id = ${sql.bind(query.personId, "text")})`,
    after &&
      `(${time}, id) ${beyond} (${sql.bind(after[time], "timestamptz")}, ${sql.bind(after.id, "text")})`,
  ].filter(Boolean);
  const order = `ORDER BY ${time} ${direction}, id ${direction} LIMIT ${sql.bind(query.limit + 1, "int")}`;
  return db.query<ItemRow>({
    values: sql.values,
    text: `SELECT item.*, (SELECT name FROM users WHERE users.id = owner_id) AS owner_name
      FROM unnest(${sql.bind(query.projectIds, "uuid[]")}) AS project(project),
      LATERAL (SELECT * FROM inbox_items WHERE ${conditions.join(" AND ")} ${order}) AS item ${order}`,
  });
}

const MOST_COUNTED = 1000;

/** Stops at a thousand of each kind, so that a badge costs the same however long the queue is. */
export async function countOpenItems(
  db: Database,
  projectIds: string[],
): Promise<{ open: number; alarms: number }> {
  const count = (alarm: boolean) => `(SELECT count(*)::int FROM (
    SELECT FROM inbox_items WHERE project_id = ANY($1::uuid[]) AND closed_at IS NULL AND alarm = ${alarm}
    LIMIT ${MOST_COUNTED}) AS counted)`;
  const [{ alarms = 0, others = 0 } = {}] = await db.query<{ alarms: number; others: number }>(
    prepared(`SELECT ${count(true)} AS alarms, ${count(false)} AS others`, [projectIds]),
  );
  return { open: alarms + others, alarms };
}
