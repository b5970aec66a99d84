import type { InboxItem } from "@/server/db/generated/client";
import type { App } from "@/server/engine/app";
import type { Job } from "@/server/engine/jobs/queue";
import { deciderIn, escalationChain } from "@/server/engine/store/access";
import { channelsFor } from "@/server/features/escalation/channels/channels";
import { cancelled, deliver, deliveryId } from "@/server/features/escalation/channels/deliver";
import { type DeliveryResult, endAttempt } from "@/server/features/escalation/channels/deliveries";
import { findAlarm } from "@/server/features/escalation/inbox/queries";
import { announceItem } from "@/server/features/escalation/inbox/update-item";
import type { AlarmJob } from "./alarm-jobs";
import { alarmMessage } from "./alarm-message";

/** One attempt at one delivery, outside any transaction. */
export async function sendAlarm(app: App, job: Job<AlarmJob>, signal: AbortSignal): Promise<void> {
  const { alarm_id, step, channel_id } = job.data;
  const item = await findAlarm(app.db, alarm_id);
  if (!item) return app.queue.finish(job);
  const id = deliveryId(alarm_id, step, channel_id);
  await endAttempt(app.db, job, id, await attempt(app, job, id, item, signal));
  announceItem(app, item);
}

async function attempt(
  app: App,
  job: Job<AlarmJob>,
  id: string,
  item: InboxItem,
  signal: AbortSignal,
): Promise<DeliveryResult> {
  const { data } = job;
  if (item.closed_at) return cancelled("The item was closed first.");
  if (item.step > data.step) return cancelled("The alarm has gone out again since.");
  if (item.snoozed_until) return cancelled("The item was snoozed first.");
  const channel = (await channelsFor(app, item.project_id, "alarms")).find(
    (each) => each.id === data.channel_id,
  );
  if (!channel) return cancelled("The channel is no longer in use.");

  const project = await app.access.project(item.project_id);
  const to = deciderIn(project, item.owner_id) ?? escalationChain(project)[0] ?? null;
  const delivery = { id, alarm_id: data.alarm_id, occasion: data.occasion };
  return deliver(
    app,
    job,
    { channel, to, delivery, write: (begun) => alarmMessage(app, item, to, begun) },
    signal,
  );
}
