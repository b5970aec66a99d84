import type { Delivery } from "@/server/db/generated/client";
import type { App } from "@/server/engine/app";
import { outageOfFailing } from "@/server/engine/jobs/outages";
import { defineQueue, type Job } from "@/server/engine/jobs/queue";
import { secondsUntilNextAttempt } from "@/server/features/escalation/senders/send";
import type { Message } from "@/server/features/escalation/senders/types";
import { sha256 } from "@/server/protocol/digest";
import { type Channel, sendOn } from "./channels";
import { beginAttempt, type DeliveryResult, type NewDelivery } from "./deliveries";

/** The same for every attempt at what these name. */
export const deliveryId = (...names: (string | number)[]) => `msg_${sha256(names.join(" ")).slice(0, 32)}`;

export const cancelled = (detail: string): DeliveryResult => ({ state: "cancelled", detail, retry: null });

type Parcel = {
  channel: Channel;
  to: Message["to"];
  delivery: Pick<NewDelivery, "id" | "alarm_id" | "occasion">;
  write(delivery: Delivery): Promise<Message>;
};

/** One attempt at an alarm or an outcome, outside any transaction. The result says whether another follows. */
export async function deliver(
  app: App,
  job: Job,
  { channel, to, delivery: named, write }: Parcel,
  signal: AbortSignal,
): Promise<DeliveryResult> {
  const { name, data } = job;
  const row = { ...named, run_id: data.run_id, channel: channel.name, recipient: to?.name ?? null };
  const delivery = await beginAttempt(app.db, row);
  if (!delivery) return cancelled("It was over already.");
  const failing = outageOfFailing(job);
  if (failing) return { state: "failed", detail: failing.cause, retry: null };

  const result = await sendOn(app, channel, await write(delivery), signal);
  const { outcome, detail } = result;
  const seconds = secondsUntilNextAttempt(result, delivery.attempts, Math.random());
  if (seconds === null)
    return { state: outcome === "delivered" ? "delivered" : "failed", detail, retry: null };
  // With its project, so that one project's retries take turns with the others' jobs.
  const retry = { ...defineQueue(name).job(data, seconds), project_id: job.project_id };
  return { state: "retrying", detail, retry };
}
