import { v7 as uuid } from "uuid";
import type { InboxItem, Prisma } from "@/server/db/generated/client";
import type { App } from "@/server/engine/app";
import type { Ctx, Person } from "@/server/engine/calls/caller";
import { once } from "@/server/engine/calls/once";
import { type Project, requireDecider } from "@/server/engine/store/access";
import { enqueue, jobsForStep } from "@/server/features/escalation/alarms/alarm-jobs";
import { channelsFor } from "@/server/features/escalation/channels/channels";
import { refuse } from "@/server/protocol/request-error";
import { plural } from "@/server/protocol/text";
import { acknowledged, assigned, type ItemUpdate, snoozed } from "./assignment";
import { getItem, requireItem } from "./list-inbox";
import { alarmIdOf, lockItem, saveAssignment } from "./queries";

type UpdateRequest = {
  rule(item: InboxItem, project: Project, now: Date): ItemUpdate;
  /** For the audit log, where a person does it. */
  entry?: { actor_id: string; actor_name: string; action: string; detail: string };
  transaction?(write: (tx: Prisma.TransactionClient) => Promise<boolean>): Promise<boolean>;
};

export function announceItem(app: App, { run_id, project_id }: InboxItem): void {
  app.changes.publish({ run_id, project_id, sequence: 0, inbox: true, traces: [] });
}

/** The item's new standing, its alarm and the audit entry, in one transaction. False if it has closed. */
export async function updateItem(app: App, item: InboxItem, change: UpdateRequest): Promise<boolean> {
  const { rule, entry, transaction = (write) => app.db.prisma.$transaction(write) } = change;
  const project = await app.access.project(item.project_id);
  const channels = await channelsFor(app, project.id, "alarms");
  let called = false;
  const moved = await transaction(async (tx) => {
    const current = await lockItem(tx, item);
    if (!current) return false;
    const at = new Date();
    const { assignment, occasion } = rule(current, project, at);
    await saveAssignment(tx, current, assignment);
    if (occasion) {
      const step = { run_id: current.run_id, alarm_id: alarmIdOf(current), step: assignment.step, occasion };
      await enqueue(tx, jobsForStep(channels, step));
      called = channels.length > 0;
    }
    if (entry)
      await tx.auditEntry.create({
        data: { ...entry, id: uuid(), at, project_id: project.id, target: item.id },
      });
    return true;
  });
  if (moved) announceItem(app, item);
  if (called) app.changes.signal("jobs");
  return moved;
}

async function act(
  ctx: Ctx<Person>,
  item: InboxItem,
  action: string,
  detail: string,
  rule: UpdateRequest["rule"],
) {
  const { app, caller } = ctx;
  await updateItem(app, item, {
    rule,
    entry: { actor_id: caller.id, actor_name: caller.name, action, detail },
    // Refused inside, so that a retry of a call that took effect still gets its answer.
    transaction: (write) =>
      once(ctx, async (tx) => {
        if (!item.closed_at && (await write(tx))) return true;
        refuse("This item is closed and needs nobody now. Open its run to see why.");
      }),
  });
  return getItem(ctx, item);
}

export async function acknowledgeItem(ctx: Ctx<Person>, { id }: { id: string }) {
  return act(ctx, await requireItem(ctx, id), "item_acknowledged", "acknowledged an item", (item, _, now) =>
    acknowledged(item, ctx.caller, now),
  );
}

export async function assignItem(ctx: Ctx<Person>, input: { id: string; to: string }) {
  const found = await requireItem(ctx, input.id);
  const to = requireDecider(await ctx.app.access.project(found.project_id), input.to);
  return act(ctx, found, "item_assigned", `assigned an item to ${to.name}`, (item, project, now) =>
    assigned(item, to, ctx.caller, project, now),
  );
}

export async function snoozeItem(ctx: Ctx<Person>, { id, minutes }: { id: string; minutes: number }) {
  const detail = minutes > 0 ? `snoozed an item for ${plural(minutes, "minute")}` : "ended an item's snooze";
  return act(ctx, await requireItem(ctx, id), "item_snoozed", detail, (item, project, now) =>
    snoozed(item, minutes, project, now),
  );
}
