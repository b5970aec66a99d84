import { takeStep } from "@/server/services/agents/take-step";
import { sendAlarm } from "@/server/services/alarms/send-alarm";
import { sweepItems } from "@/server/services/alarms/sweep-items";
import type { App } from "@/server/services/context";
import { tallyRuns } from "@/server/services/insights/tally-runs";
import { reviewPlan } from "@/server/services/runs/review-plan";
import { checkSilentRuns } from "@/server/services/runs/silence";
import { indexForSearch } from "@/server/services/search/index-runs";
import { validateWithModel } from "@/server/services/traces/validate-report";
import type { Job, QueueName } from "@/server/store/queue";
import { deleteOldReceipts } from "@/server/store/receipts";

type Handler<Name extends QueueName> = {
  /** It finishes the job itself, in the commit that records the result. If it throws, the job is tried again. */
  run(app: App, job: Job<Name>, signal: AbortSignal): Promise<void>;
  /** How many may run at once in this process. */
  slots(app: App): number;
};

/** Each reviewer has its own limit; this only keeps the worker from taking far more than they can. */
const modelSlots = ({ env, models }: App) =>
  env.COUNTERSIGN_REVIEW_CONCURRENCY * Math.max(models.reviewers.length, 1);

export const HANDLERS: { [Name in QueueName]: Handler<Name> } = {
  review: { run: reviewPlan, slots: modelSlots },
  validate: { run: validateWithModel, slots: modelSlots },
  agent: { run: takeStep, slots: ({ env }) => env.COUNTERSIGN_REVIEW_CONCURRENCY },
  alarm: { run: sendAlarm, slots: () => 16 },
};

/** Work that time alone makes due. Any number of replicas may do it at once. */
export const SWEEPS: { everySeconds: number; run(app: App): Promise<void> }[] = [
  { everySeconds: 5, run: sweepItems },
  { everySeconds: 5, run: (app) => app.queue.followClock() },
  { everySeconds: 1, run: indexForSearch },
  { everySeconds: 5, run: tallyRuns },
  { everySeconds: 30, run: checkSilentRuns },
  { everySeconds: 600, run: (app) => deleteOldReceipts(app.db) },
];
