import type { Occasion } from "@/server/protocol/wire/inbox";
import { escalationChain, type Member, type Project } from "@/server/store/access";
import type { Standing } from "@/server/store/alarms";

// These rules only choose who is called, and when. None of them touches a run, so no deadline can approve.

export type Item = Standing & { alarm: boolean };
/** With an occasion, the alarm goes out to the owner. */
export type Move = { standing: Standing; occasion: Occasion | null };
type Named = Pick<Member, "id" | "name">;

const DAY_MINUTES = 24 * 60;
const UNTAKEN = { acknowledged_at: null, acknowledged_by: null, snoozed_until: null };

function later(now: Date, minutes: number): Date {
  return new Date(now.getTime() + minutes * 60_000);
}

/** The member with this id or email address, if they may decide. */
export function deciderIn({ members }: Project, named: string | null): Member | undefined {
  return members.find(
    ({ id, email, role }) => role !== "viewer" && (id === named || email === named?.toLowerCase()),
  );
}

function call(item: Item, owner_id: string | null, occasion: Occasion, deadline: Date): Move {
  return { standing: { ...UNTAKEN, owner_id, deadline, step: item.step + 1 }, occasion };
}

function quietly(item: Item, changes: Partial<Standing>): Move {
  return { standing: { ...item, ...changes }, occasion: null };
}

/** Whoever acknowledges owns the item, and has a day to decide. */
export function acknowledged(item: Item, by: Named, now: Date): Move {
  const taken = { owner_id: by.id, acknowledged_at: now, acknowledged_by: by.name };
  return quietly(item, { ...taken, snoozed_until: null, deadline: later(now, DAY_MINUTES) });
}

export function assigned(item: Item, to: Named, by: Named, { settings }: Project, now: Date): Move {
  if (to.id === by.id) return acknowledged(item, by, now);
  if (item.alarm) return call(item, to.id, "assigned", later(now, settings.acknowledge_minutes));
  return quietly(item, { ...UNTAKEN, owner_id: to.id, deadline: later(now, DAY_MINUTES) });
}

export function snoozed(item: Item, minutes: number, { settings }: Project, now: Date): Move {
  const until = later(now, minutes);
  if (minutes > 0) return quietly(item, { snoozed_until: until, deadline: until });
  if (!item.snoozed_until) return quietly(item, {});
  const allowed = item.alarm && !item.acknowledged_at ? settings.acknowledge_minutes : DAY_MINUTES;
  return quietly(item, { snoozed_until: null, deadline: later(now, allowed) });
}

export function afterDeadline(item: Item, project: Project, now: Date): Move {
  if (item.deadline > now) return quietly(item, {});
  if (!item.alarm) return snoozed(item, 0, project, now);
  const soon = later(now, project.settings.acknowledge_minutes);
  const owner = deciderIn(project, item.owner_id);
  if (owner && (item.acknowledged_at || item.snoozed_until)) return call(item, owner.id, "reminder", soon);

  // An owner from outside the chain is followed by its first.
  const chain = escalationChain(project);
  const next = chain[chain.findIndex(({ id }) => id === item.owner_id) + 1];
  if (next) return call(item, next.id, "passed_on", soon);
  return call(item, owner?.id ?? null, "reminder", later(now, DAY_MINUTES));
}
