import type { Run } from "@/server/protocol/run/state";
import type { App } from "@/server/services/context";
import type { AlarmJob } from "@/server/store/alarms";
import { firstOfGroup, type NewItem } from "@/server/store/inbox";
import { type NewJob, newJob } from "@/server/store/queue";
import { type Channel, channelsInUse } from "./channels";

/** A job for each channel, so that one that fails holds up no other. */
export function jobsForStep(channels: Channel[], step: Omit<AlarmJob, "channel_id">): NewJob[] {
  return channels.map(({ id }) => newJob("alarm", { ...step, channel_id: id }));
}

/** For the commit that opens these items. A job whose item joins an alarm that is out already sends nothing. */
export async function alarmJobs(app: App, run: Run, opened: NewItem[]): Promise<NewJob[]> {
  const alarms = opened.filter(({ alarm }) => alarm);
  if (alarms.length === 0) return [];
  const channels = await channelsInUse(app, run.project_id);
  return [...new Set(alarms.map(firstOfGroup(run, alarms)))].flatMap(({ id }) =>
    jobsForStep(channels, { run_id: run.id, alarm_id: id, step: 0, occasion: "raised" }),
  );
}
