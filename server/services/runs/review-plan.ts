import { SYSTEM } from "@/server/protocol/actor";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { reviewPrompt } from "@/server/protocol/review/prompt";
import { readReview } from "@/server/protocol/review/read-verdict";
import { ReviewReply } from "@/server/protocol/review/reply";
import { openFindings } from "@/server/protocol/run/state";
import { askModel } from "@/server/services/ask-model";
import type { App } from "@/server/services/context";
import { execute, onRun } from "@/server/services/execute";
import { type Job, newJob } from "@/server/store/queue";
import { loadRun } from "@/server/store/runs";
import { readRevision } from "./read-run";

/** Asks a model about the current revision. */
export async function reviewPlan(app: App, job: Job<"review">, signal: AbortSignal): Promise<void> {
  const { run_id, ticket, outages } = job.data;
  const recent = outages === 0 ? app.recentRuns.get(run_id) : undefined;
  const stored = recent?.state.run.ticket === ticket ? recent : await loadRun(app.db, run_id);
  const current = stored?.state.plan.revisions.at(-1);
  if (!current || stored?.state.run.ticket !== ticket) return app.queue.finish(job);

  const { run, plan: history } = stored.state;
  await askModel(app, job, signal, {
    run,
    family: run.author.family,
    async prepare() {
      const { conventions } = (await app.access.project(run.project_id)).settings;
      const { plan, attachments } = await readRevision(app, run_id, current);
      const anchor = run.anchor ? await app.bodies.read<RootTaskAnchor>(run_id, run.anchor) : null;
      return {
        parts: reviewPrompt({ anchor, conventions, plan, attachments, findings: openFindings(history) }),
        saw: { attachments: attachments.map(({ name }) => name), conventions: conventions !== "" },
        schema: ReviewReply,
        read: readReview,
      };
    },
    record: (review, actor, exchange) =>
      execute(app, {
        ...onRun(app, run_id, actor),
        command: (_, bodies) => ({
          type: "record_verdict",
          ticket,
          revision: current.revision,
          review,
          exchange: exchange(bodies),
        }),
        finished: job,
      }),
    recordOutage: (outage, { data, seconds }) =>
      execute(app, {
        ...onRun(app, run_id, SYSTEM),
        command: () => ({ type: "record_no_verdict", ticket, ...outage }),
        finished: job,
        jobs: ({ state }) =>
          state.run.ticket === ticket ? [newJob("review", { ...job.data, ...data }, seconds)] : [],
      }),
  });
}
