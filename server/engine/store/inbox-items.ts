import { type Sql, storable } from "@/server/db/sql";
import type { CommandResult } from "@/server/protocol/command";
import { traceId } from "@/server/protocol/ids";
import { isOutage } from "@/server/protocol/run/records";
import type { Attention, Run } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import type { Project } from "./access";
import { type FirstHolder, firstHolder } from "./first-holder";

export type NewItem = Attention &
  FirstHolder & {
    id: string;
    trace_id: string | null;
    deadline: Date;
  };
export type ItemChanges = { opened: NewItem[]; closed: { ids: string[]; at: string; by: string } | null };
const REVIEW_DEADLINE_MINUTES = 24 * 60;

export function itemsOf({ run, traces }: State): Map<string, Attention & { trace_id: string | null }> {
  const ofRun = [run.attention, run.stall].flatMap((item) =>
    item ? [[`${run.id}-${item.sequence}`, { ...item, trace_id: null }] as const] : [],
  );
  const items = new Map<string, Attention & { trace_id: string | null }>(ofRun);
  for (const { attention, number } of traces.values()) {
    if (!attention) continue;
    const trace_id = traceId(run.id, number);
    items.set(`${trace_id}-${attention.sequence}`, { ...attention, trace_id });
  }
  return items;
}

/** The inbox mirrors what the state says needs a person. */
export function itemChanges(before: State, { state, events }: CommandResult, project: Project): ItemChanges {
  const [was, now] = [itemsOf(before), itemsOf(state)];
  const opened = [...now]
    .filter(([id]) => !was.has(id))
    .map(([id, item]) => {
      const minutes = item.alarm ? project.settings.acknowledge_minutes : REVIEW_DEADLINE_MINUTES;
      const deadline = new Date(Date.parse(item.since) + minutes * 60_000);
      return { ...item, id, deadline, ...firstHolder(state.run, item, project) };
    });
  const ids = [...was.keys()].filter((id) => !now.has(id));
  const [cause] = events;
  return { opened, closed: cause && ids.length > 0 ? { ids, at: cause.at, by: cause.actor.name } : null };
}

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

/** The query for a group's oldest open item, which stands for the whole group. */
export function oldestOpenItem(group: string): string {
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
    first_owner_id: ["text", (item) => item.first_owner_id],
    deadline: ["timestamptz", (item) => item.deadline],
    opened_at: ["timestamptz", (item) => item.since],
    group_key: ["text", (item) => groupOf(run, item)],
    alarm_id: ["text", (item) => groupOf(run, item) && first(item).id],
  });
  return `INSERT INTO inbox_items (run_id, project_id, run_title, id, trace_id, reason, detail, alarm, opened_at,
      group_key, alarm_id, owner_id, first_owner_id, deadline, step, acknowledged_at, acknowledged_by, snoozed_until)
    SELECT head.id, ${sql.bind(run.project_id, "uuid")}, ${sql.bind(storable(run.title), "text")},
      new.id, new.trace_id, new.reason, new.detail, new.alarm, new.opened_at, new.group_key,
      coalesce(joined.alarm_id, new.alarm_id), coalesce(joined.owner_id, new.owner_id),
      coalesce(joined.first_owner_id, new.first_owner_id), coalesce(joined.deadline, new.deadline), coalesce(joined.step, 0),
      joined.acknowledged_at, joined.acknowledged_by, joined.snoozed_until
    FROM head, ${table} LEFT JOIN LATERAL (
      SELECT * FROM (${oldestOpenItem("new.group_key")}) AS speaker WHERE new.group_key IS NOT NULL OFFSET 0
    ) AS joined ON true`;
}

/** A part of the commit. */
export function closeItems(sql: Sql, { ids, at, by }: NonNullable<ItemChanges["closed"]>): string {
  return `UPDATE inbox_items SET closed_at = ${sql.bind(at, "timestamptz")}, closed_by = ${sql.bind(storable(by), "text")}
    WHERE id = ANY(${sql.bind(ids, "text[]")}) AND EXISTS (SELECT FROM head)`;
}
