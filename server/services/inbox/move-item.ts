import { v7 as uuid } from "uuid";
import { badField, Refusal } from "@/server/protocol/refusal";
import { plural } from "@/server/protocol/text";
import { jobsForStep } from "@/server/services/alarms/alarm-jobs";
import { channelsInUse } from "@/server/services/alarms/channels";
import type { App, Ctx, Person } from "@/server/services/context";
import { once } from "@/server/services/once";
import type { Project } from "@/server/store/access";
import { alarmIdOf, lockItem, saveStanding } from "@/server/store/alarms";
import { enqueue } from "@/server/store/deliveries";
import type { InboxItem, Prisma } from "@/server/store/generated/client";
import { getItem, requireItem } from "./list-inbox";
import { acknowledged, assigned, deciderIn, type Move, snoozed } from "./standing";

type Change = {
  rule(item: InboxItem, project: Project, now: Date): Move;
  /** For the audit log, where a person does it. */
  deed?: { actor_id: string; actor_name: string; action: string; detail: string };
  transaction?(write: (tx: Prisma.TransactionClient) => Promise<boolean>): Promise<boolean>;
};

export function announceItem(app: App, { run_id, project_id }: InboxItem): void {
  app.changes.publish({ run_id, project_id, sequence: 0, inbox: true, traces: [] });
}

/** The item's new standing, its alarm and the audit entry, in one transaction. False if it has closed. */
export async function moveItem(app: App, item: InboxItem, change: Change): Promise<boolean> {
  const { rule, deed, transaction = (write) => app.db.prisma.$transaction(write) } = change;
  const project = await app.access.project(item.project_id);
  const channels = await channelsInUse(app, project.id);
  let called = false;
  const moved = await transaction(async (tx) => {
    const current = await lockItem(tx, item);
    if (!current) return false;
    const at = new Date();
    const { standing, occasion } = rule(current, project, at);
    await saveStanding(tx, current, standing);
    if (occasion) {
      const step = { run_id: current.run_id, alarm_id: alarmIdOf(current), step: standing.step, occasion };
      await enqueue(tx, jobsForStep(channels, step));
      called = channels.length > 0;
    }
    if (deed)
      await tx.auditEntry.create({
        data: { ...deed, id: uuid(), at, project_id: project.id, target: item.id },
      });
    return true;
  });
  if (moved) announceItem(app, item);
  if (called) app.changes.signal("jobs");
  return moved;
}

async function act(ctx: Ctx<Person>, item: InboxItem, action: string, detail: string, rule: Change["rule"]) {
  const { app, caller } = ctx;
  await moveItem(app, item, {
    rule,
    deed: { actor_id: caller.id, actor_name: caller.name, action, detail },
    // Refused inside, so that a retry of a call that took effect still gets its answer.
    transaction: (write) =>
      once(ctx, async (tx) => {
        if (!item.closed_at && (await write(tx))) return true;
        throw new Refusal(
          "not_allowed",
          "This item is closed and needs nobody now. Open its run to see why.",
        );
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
  const to = deciderIn(await ctx.app.access.project(found.project_id), input.to);
  if (!to) throw badField(["to"], "Name a reviewer or an admin of this project, by id or email address.");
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
