import { SYSTEM } from "@/server/protocol/actor";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { reviewPrompt } from "@/server/protocol/review/prompt";
import { readReview } from "@/server/protocol/review/read-verdict";
import { ReviewReply } from "@/server/protocol/review/reply";
import type { Revision } from "@/server/protocol/run/records";
import { openFindings } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { askModel } from "@/server/services/ask-model";
import type { App } from "@/server/services/context";
import { execute, onRun } from "@/server/services/execute";
import { refusalKeys } from "@/server/services/refusals";
import { hasFailedTooOften, type Job, newJob } from "@/server/store/queue";
import { loadRun } from "@/server/store/runs";
import { readRevision } from "./read-run";

/** Asks a model about the current revision, unless its text has been refused since it was submitted. */
export async function reviewPlan(app: App, job: Job<"review">, signal: AbortSignal): Promise<void> {
  const { run_id, ticket, outages } = job.data;
  const recent = outages === 0 ? app.recentRuns.get(run_id) : undefined;
  const stored = recent?.state.run.ticket === ticket ? recent : await loadRun(app.db, run_id);
  const revision = stored?.state.plan.revisions.at(-1);
  if (!revision || stored?.state.run.ticket !== ticket) return app.queue.finish(job);

  const { state } = stored;
  const { conventions } = (await app.access.project(state.run.project_id)).settings;
  const ask = () => askReviewer(app, job, signal, { state, revision, conventions });
  // Even reading its text may be what fails.
  if (hasFailedTooOften(job)) return ask();

  async function askUnlessRefused() {
    const command = () => ({ type: "yield_to_refusal", ticket }) as const;
    const after = await execute(app, { ...onRun(app, run_id, SYSTEM), conventions, command });
    return after.state.run.ticket === ticket ? ask() : app.queue.finish(job);
  }

  const { model: key } = await refusalKeys({ app, conventions }, state.run, revision);
  const twin = app.latestReviews.get(key);
  // Copies of a text that are sent together wait for the first, so that they are not as many rolls of the dice.
  if (twin?.underWay) return twin.underWay.then(askUnlessRefused, askUnlessRefused);

  const review = twin || stored !== recent ? askUnlessRefused() : ask();
  const latest = { underWay: review as Promise<unknown> | null };
  app.latestReviews.set(key, latest);
  return review.finally(() => {
    latest.underWay = null;
  });
}

type Subject = { state: State; revision: Revision; conventions: string };

function askReviewer(app: App, job: Job<"review">, signal: AbortSignal, subject: Subject): Promise<void> {
  const { state, revision, conventions } = subject;
  const { run_id, ticket } = job.data;
  const { run } = state;
  return askModel(app, job, signal, {
    run,
    family: run.author.family,
    async prepare() {
      const { plan, attachments } = await readRevision(app, run_id, revision);
      const anchor = run.anchor ? await app.bodies.read<RootTaskAnchor>(run_id, run.anchor) : null;
      return {
        parts: reviewPrompt({ anchor, conventions, plan, attachments, findings: openFindings(state.plan) }),
        saw: { attachments: attachments.map(({ name }) => name), conventions: conventions !== "" },
        schema: ReviewReply,
        read: readReview,
      };
    },
    record: (review, actor, exchange) =>
      execute(app, {
        ...onRun(app, run_id, actor),
        conventions,
        command: (_, bodies) => ({
          type: "record_verdict",
          ticket,
          revision: revision.revision,
          review,
          exchange: exchange(bodies),
        }),
        finished: job,
      }),
    recordOutage: (outage, retry) =>
      execute(app, {
        ...onRun(app, run_id, SYSTEM),
        command: () => ({ type: "record_no_verdict", ticket, ...outage }),
        finished: job,
        jobs: ({ state: after }) =>
          retry && after.run.ticket === ticket
            ? [newJob("review", { ...job.data, ...retry.data }, retry.seconds)]
            : [],
      }),
  });
}
