import type { Feature } from "@/server/engine/app";
import { sweepItems } from "@/server/features/escalation/inbox/deadlines";
import { ALARMS, alarmJobs } from "./alarms/alarm-jobs";
import { sendAlarm } from "./alarms/send-alarm";

export const escalationFeature: Feature = {
  handlers: [{ queue: ALARMS.name, run: sendAlarm, slots: () => 16, runsOnFullDisk: true }],
  sweeps: [{ everySeconds: 5, run: sweepItems }],
  jobsAfter: ({ result, openedItems }, app) => alarmJobs(app, result.state.run, openedItems),
};
