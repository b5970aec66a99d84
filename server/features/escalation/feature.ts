import type { Feature } from "@/server/engine/app";
import { sweepItems } from "@/server/features/escalation/inbox/deadlines";
import { ALARMS, alarmJobs } from "./alarms/alarm-jobs";
import { sendAlarm } from "./alarms/send-alarm";
import { OUTCOMES, outcomeJobs } from "./outcomes/outcome-jobs";
import { sendOutcome } from "./outcomes/send-outcome";

export const escalationFeature: Feature = {
  handlers: [
    { queue: ALARMS.name, run: sendAlarm, slots: () => 16, runsOnFullDisk: true },
    { queue: OUTCOMES.name, run: sendOutcome, slots: () => 16, runsOnFullDisk: true },
  ],
  sweeps: [{ everySeconds: 5, run: sweepItems }],
  jobsAfter: async (change, app) => [
    ...(await alarmJobs(app, change.result.state.run, change.openedItems)),
    ...(await outcomeJobs(app, change)),
  ],
};
