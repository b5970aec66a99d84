import { secondsUntilNextAttempt } from "@/server/alarms/send";
import { sha256 } from "@/server/protocol/digest";
import type { App } from "@/server/services/context";
import { announceItem } from "@/server/services/inbox/move-item";
import { deciderIn } from "@/server/services/inbox/standing";
import { outageOfFailing } from "@/server/services/outages";
import { escalationChain } from "@/server/store/access";
import { findAlarm } from "@/server/store/alarms";
import { beginAttempt, type Ending, endAttempt } from "@/server/store/deliveries";
import type { InboxItem } from "@/server/store/generated/client";
import { type Job, newJob } from "@/server/store/queue";
import { alarmMessage } from "./alarm-message";
import { channelsInUse, sendOn } from "./channels";

const cancelled = (detail: string): Ending => ({ state: "cancelled", detail, retry: null });

/** One attempt at one delivery, outside any transaction. */
export async function sendAlarm(app: App, job: Job<"alarm">, signal: AbortSignal): Promise<void> {
  const { alarm_id, step, channel_id } = job.data;
  const item = await findAlarm(app.db, alarm_id);
  if (!item) return app.queue.finish(job);
  const id = `msg_${sha256(`${alarm_id} ${step} ${channel_id}`).slice(0, 32)}`;
  await endAttempt(app.db, job, id, await attempt(app, job, id, item, signal));
  announceItem(app, item);
}

async function attempt(
  app: App,
  job: Job<"alarm">,
  id: string,
  item: InboxItem,
  signal: AbortSignal,
): Promise<Ending> {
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
  if (seconds !== null) return { state: "retrying", detail, retry: newJob("alarm", data, seconds) };
  return { state: outcome === "delivered" ? "delivered" : "failed", detail, retry: null };
}
