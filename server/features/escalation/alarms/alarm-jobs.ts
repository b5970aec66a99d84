import type { Prisma } from "@/server/db/generated/client";
import { Sql } from "@/server/db/sql";
import type { App } from "@/server/engine/app";
import { defineQueue, insertJobs, type NewJob } from "@/server/engine/jobs/queue";
import { firstOfGroup, type NewItem } from "@/server/engine/store/inbox-items";
import { type Channel, channelsFor } from "@/server/features/escalation/channels/channels";
import type { Occasion } from "@/server/features/escalation/wire/inbox";
import type { Run } from "@/server/protocol/run/state";

/** One step of an alarm, on one channel. */
export type AlarmJob = {
  run_id: string;
  alarm_id: string;
  step: number;
  occasion: Occasion;
  channel_id: string;
};

export const ALARMS = defineQueue<AlarmJob>("alarm");

/** A job for each channel, so that one that fails holds up no other. */
export function jobsForStep(channels: Channel[], step: Omit<AlarmJob, "channel_id">): NewJob[] {
  return channels.map(({ id }) => ALARMS.job({ ...step, channel_id: id }));
}

export async function enqueue(tx: Prisma.TransactionClient, jobs: NewJob[]): Promise<void> {
  if (jobs.length === 0) return;
  const sql = new Sql();
  await tx.$executeRawUnsafe(insertJobs(sql, jobs), ...sql.values);
}

/** For the commit that opens these items. A job whose item joins an alarm that is out already sends nothing. */
export async function alarmJobs(app: App, run: Run, opened: NewItem[]): Promise<NewJob[]> {
  const alarms = opened.filter(({ alarm }) => alarm);
  if (alarms.length === 0) return [];
  const channels = await channelsFor(app, run.project_id, "alarms");
  return [...new Set(alarms.map(firstOfGroup(run, alarms)))].flatMap(({ id }) =>
    jobsForStep(channels, { run_id: run.id, alarm_id: id, step: 0, occasion: "raised" }),
  );
}
