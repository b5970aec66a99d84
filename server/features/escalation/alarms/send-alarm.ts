import type { InboxItem } from "@/server/db/generated/client";
import type { App } from "@/server/engine/app";
import { outageOfFailing } from "@/server/engine/jobs/outages";
import type { Job } from "@/server/engine/jobs/queue";
import { deciderIn, escalationChain } from "@/server/engine/store/access";
import { channelsInUse, sendOn } from "@/server/features/escalation/channels/channels";
import { findAlarm } from "@/server/features/escalation/inbox/queries";
import { announceItem } from "@/server/features/escalation/inbox/update-item";
import { secondsUntilNextAttempt } from "@/server/features/escalation/senders/send";
import { sha256 } from "@/server/protocol/digest";
import { ALARMS, type AlarmJob } from "./alarm-jobs";
import { alarmMessage } from "./alarm-message";
import { beginAttempt, type DeliveryResult, endAttempt } from "./deliveries";

const cancelled = (detail: string): DeliveryResult => ({ state: "cancelled", detail, retry: null });

/** One attempt at one delivery, outside any transaction. */
export async function sendAlarm(app: App, job: Job<AlarmJob>, signal: AbortSignal): Promise<void> {
  const { alarm_id, step, channel_id } = job.data;
  const item = await findAlarm(app.db, alarm_id);
  if (!item) return app.queue.finish(job);
  const id = `msg_${sha256(`${alarm_id} ${step} ${channel_id}`).slice(0, 32)}`;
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
  const channel = (await channelsInUse(app, item.project_id)).find((each) => each.id === data.channel_id);
  if (!channel) return cancelled("The channel is no longer in use.");

  const project = await app.access.project(item.project_id);
  const to = deciderIn(project, item.owner_id) ?? escalationChain(project)[0] ?? null;
  const delivery = await beginAttempt(app.db, {
    ...data,
    id,
    channel: channel.name,
    recipient: to?.name ?? null,
  });
  if (!delivery) return cancelled("It was over already.");
  const failing = outageOfFailing(job);
  if (failing) return { state: "failed", detail: failing.cause, retry: null };

  const result = await sendOn(app, channel, await alarmMessage(app, item, to, delivery), signal);
  const { outcome, detail } = result;
  const seconds = secondsUntilNextAttempt(result, delivery.attempts, Math.random());
  if (seconds !== null) return { state: "retrying", detail, retry: ALARMS.job(data, seconds) };
  return { state: outcome === "delivered" ? "delivered" : "failed", detail, retry: null };
}
