import type { Delivery, InboxItem } from "@/server/db/generated/client";
import type { App } from "@/server/engine/app";
import type { Member } from "@/server/engine/store/access";
import { loadRun } from "@/server/engine/store/runs";
import { oneLine, safeTitle } from "@/server/features/escalation/channels/safe-text";
import { acknowledgeLink } from "@/server/features/escalation/inbox/alarm-link";
import type { Message } from "@/server/features/escalation/senders/types";
import { AWAITED, itemPath, type Occasion } from "@/server/features/escalation/wire/inbox";
import { REASON_LABELS } from "@/server/protocol/run/reasons";
import { type ItemReason, isOutage } from "@/server/protocol/run/records";

const ADDRESS: Record<Occasion, (name: string) => string> = {
  raised: (name) => `This is for ${name}.`,
  passed_on: (name) => `Nobody acknowledged this in time, so it is now for ${name}.`,
  assigned: (name) => `This was assigned to ${name}.`,
  reminder: (name) => `This still waits for ${name}.`,
};

function scopeOf({ reason, group_key }: InboxItem): string[] {
  if (isOutage(reason)) {
    return [
      `This one alarm stands for every run that ${reason === "daily_budget" ? "the budget" : "the outage"} holds. They go on by themselves once ${AWAITED[reason]}.`,
    ];
  }
  return group_key ? ["This one alarm stands for every trace of the run that reaches a bound."] : [];
}

export async function alarmMessage(
  app: App,
  item: InboxItem,
  to: Member | null,
  delivery: Delivery,
): Promise<Message> {
  const { id: item_id, run_id, trace_id, project_id, reason, deadline } = item;
  const { id, alarm_id, occasion, created_at: at } = delivery;
  const project = await app.access.project(project_id);
  const state = (await loadRun(app.db, run_id, []))?.state;
  const title = state ? await safeTitle(app, state) : "A run that was purged";
  const cause = oneLine(item.detail, 400);
  const url = app.url + itemPath(item);
  const acknowledge_url = to && acknowledgeLink(app, alarm_id, to.id, at.getTime());
  const about = isOutage(reason) ? project.name : title;
  const owner = to && { id: to.id, name: to.name, email: to.email };
  return {
    id,
    type: `alarm.${occasion}`,
    at,
    to,
    subject: `${occasion === "reminder" ? "Reminder. " : ""}${REASON_LABELS[reason as ItemReason]}: ${about}`,
    lines: [
      `Cause: ${cause}`,
      ...scopeOf(item),
      `${ADDRESS[occasion as Occasion](to?.name ?? "the admins")} Project: ${project.name}.`,
    ],
    links: [
      { label: "Open and decide", url },
      ...(acknowledge_url ? [{ label: "Acknowledge", url: acknowledge_url }] : []),
    ],
    data: {
      run_id,
      reason,
      url,
      acknowledge_url,
      alarm_id,
      item_id,
      trace_id,
      project_id,
      title,
      cause,
      owner,
      deadline,
    },
  };
}
