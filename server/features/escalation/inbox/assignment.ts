import { deciderIn, escalationChain, type Member, type Project } from "@/server/engine/store/access";
import type { Occasion } from "@/server/features/escalation/wire/inbox";
import type { Assignment } from "./queries";

// These rules only choose who is called, and when. None of them touches a run, so no deadline can approve.

export type Item = Assignment & { alarm: boolean; first_owner_id: string | null };
/** With an occasion, the alarm goes out to the owner. */
export type ItemUpdate = { assignment: Assignment; occasion: Occasion | null };
type Named = Pick<Member, "id" | "name">;

const DAY_MINUTES = 24 * 60;
const UNTAKEN = { acknowledged_at: null, acknowledged_by: null, snoozed_until: null };

function later(now: Date, minutes: number): Date {
  return new Date(now.getTime() + minutes * 60_000);
}

function alertOwner(item: Item, owner_id: string | null, occasion: Occasion, deadline: Date): ItemUpdate {
  return { assignment: { ...UNTAKEN, owner_id, deadline, step: item.step + 1 }, occasion };
}

function quietly(item: Item, changes: Partial<Assignment>): ItemUpdate {
  return { assignment: { ...item, ...changes }, occasion: null };
}

/** Whoever acknowledges owns the item, and has a day to decide. */
export function acknowledged(item: Item, by: Named, now: Date): ItemUpdate {
  const taken = { owner_id: by.id, acknowledged_at: now, acknowledged_by: by.name };
  return quietly(item, { ...taken, snoozed_until: null, deadline: later(now, DAY_MINUTES) });
}

export function assigned(item: Item, to: Named, by: Named, { settings }: Project, now: Date): ItemUpdate {
  if (to.id === by.id) return acknowledged(item, by, now);
  if (item.alarm) return alertOwner(item, to.id, "assigned", later(now, settings.acknowledge_minutes));
  return quietly(item, { ...UNTAKEN, owner_id: to.id, deadline: later(now, DAY_MINUTES) });
}

export function snoozed(item: Item, minutes: number, { settings }: Project, now: Date): ItemUpdate {
  const until = later(now, minutes);
  if (minutes > 0) return quietly(item, { snoozed_until: until, deadline: until });
  if (!item.snoozed_until) return quietly(item, {});
  const allowed = item.alarm && !item.acknowledged_at ? settings.acknowledge_minutes : DAY_MINUTES;
  return quietly(item, { snoozed_until: null, deadline: later(now, allowed) });
}

export function afterDeadline(item: Item, project: Project, now: Date): ItemUpdate {
  if (item.deadline > now) return quietly(item, {});
  if (!item.alarm) return snoozed(item, 0, project, now);
  const soon = later(now, project.settings.acknowledge_minutes);
  const owner = deciderIn(project, item.owner_id);
  if (owner && (item.acknowledged_at || item.snoozed_until))
    return alertOwner(item, owner.id, "reminder", soon);

  // An owner from outside the chain is followed by its first. So is the run's own person, who has had their turn.
  const chain = escalationChain(project).filter(({ id }) => id !== item.first_owner_id);
  const next = chain[chain.findIndex(({ id }) => id === item.owner_id) + 1];
  if (next) return alertOwner(item, next.id, "passed_on", soon);
  return alertOwner(item, owner?.id ?? null, "reminder", later(now, DAY_MINUTES));
}
