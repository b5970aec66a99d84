import { LRUCache } from "lru-cache";
import { type App, perServer } from "@/server/engine/app";
import { execute, onRun } from "@/server/engine/execute";
import { askReviewers } from "@/server/engine/jobs/ask-reviewers";
import { defineQueue, hasFailedTooOften, type Job, type Postponed } from "@/server/engine/jobs/queue";
import { refusalKeys } from "@/server/engine/refusals";
import { loadRun } from "@/server/engine/store/runs";
import { SYSTEM } from "@/server/protocol/actor";
import { reviewPrompt } from "@/server/protocol/review/prompt";
import { readReview } from "@/server/protocol/review/read-verdict";
import { ReviewReply } from "@/server/protocol/review/reply";
import { recordNoVerdict, recordVerdict } from "@/server/protocol/run/record-verdict";
import type { Revision } from "@/server/protocol/run/records";
import { yieldToRefusal } from "@/server/protocol/run/request-review";
import { openFindings } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { readForReview } from "./read-run";

type ReviewJob = { run_id: string; ticket: number } & Postponed;
export const REVIEWS = defineQueue<ReviewJob>("review");

/** `underWay` resolves to true if the run moved on without a verdict on this text. */
type LatestReview = { underWay: Promise<boolean> | null };

/** The latest review of each text, by the key that its refusal would have. */
const latestReviews = perServer(() => new LRUCache<string, LatestReview>({ max: 2000 }));

/** Asks a model about the current revision, unless its text has been refused since it was submitted. */
export async function reviewPlan(app: App, job: Job<ReviewJob>, signal: AbortSignal): Promise<void> {
  const { run_id, ticket, outages } = job.data;
  const recent = outages === 0 ? app.recentRuns.get(run_id) : undefined;
  const stored = recent?.state.run.ticket === ticket ? recent : await loadRun(app.db, run_id);
  const revision = stored?.state.plan.revisions.at(-1);
  if (!revision || stored?.state.run.ticket !== ticket) return app.queue.finish(job);

  const { state } = stored;
  const { conventions } = (await app.access.project(state.run.project_id)).settings;
  const ask = () => askAboutPlan(app, job, signal, { state, revision, conventions });
  // Even reading its text may be what fails.
  if (hasFailedTooOften(job)) return void (await ask());

  async function askUnlessRefused() {
    const command = () => yieldToRefusal.with({ ticket });
    const after = await execute(app, { ...onRun(app, run_id, SYSTEM), conventions, command });
    return after.state.run.ticket === ticket ? ask() : app.queue.finish(job).then(() => true);
  }

  const { model: key } = await refusalKeys({ app, conventions }, state.run, revision);
  const same = latestReviews(app).get(key);
  // Copies of a text that are sent together wait for the first, so that they are not as many rolls of the dice.
  if (same?.underWay) {
    const movedOn = await same.underWay.catch(() => false);
    // That settles nothing about the text, so another copy becomes the first.
    return movedOn ? reviewPlan(app, job, signal) : void (await askUnlessRefused());
  }

  const latest: LatestReview = { underWay: null };
  latestReviews(app).set(key, latest);
  latest.underWay = (same || stored !== recent ? askUnlessRefused() : ask()).finally(() => {
    latest.underWay = null;
  });
  await latest.underWay;
}

type UnderReview = { state: State; revision: Revision; conventions: string };

/** Resolves to true if the verdict came too late to count. */
async function askAboutPlan(
  app: App,
  job: Job<ReviewJob>,
  signal: AbortSignal,
  { state, revision, conventions }: UnderReview,
): Promise<boolean> {
  const { run_id, ticket } = job.data;
  const { run } = state;
  const after = await askReviewers(app, job, signal, {
    run,
    family: run.author.family,
    async prepare() {
      const material = await readForReview(app, run, revision);
      return {
        parts: reviewPrompt({ ...material, conventions, findings: openFindings(state.plan) }),
        saw: { attachments: material.attachments.map(({ name }) => name), conventions: conventions !== "" },
        schema: ReviewReply,
        read: readReview,
      };
    },
    record: (review, actor, exchange) =>
      execute(app, {
        ...onRun(app, run_id, actor),
        conventions,
        command: (_, bodies) =>
          recordVerdict.with({ ticket, revision: revision.revision, review, exchange: exchange(bodies) }),
        finished: job,
      }),
    recordOutage: ({ outage, retry }) =>
      execute(app, {
        ...onRun(app, run_id, SYSTEM),
        command: () => recordNoVerdict.with({ ticket, ...outage }),
        finished: job,
        jobs: ({ state: after }) =>
          retry && after.run.ticket === ticket
            ? [REVIEWS.job({ ...job.data, ...retry.data }, retry.seconds)]
            : [],
      }),
  });
  return after.state.plan.late_verdicts.length > state.plan.late_verdicts.length;
}
