import type { NoAnswer } from "@/server/models/types";
import { SYSTEM } from "@/server/protocol/actor";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { reviewPrompt } from "@/server/protocol/review/prompt";
import { readReview } from "@/server/protocol/review/read-verdict";
import { ReviewReply } from "@/server/protocol/review/reply";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import { openFindings } from "@/server/protocol/run/state";
import {
  askModel,
  exchangeOf,
  modelActor,
  outageOfFailing,
  retryHeldWork,
  secondsUntilRetry,
} from "@/server/services/ask-model";
import type { App } from "@/server/services/context";
import { execute, onRun } from "@/server/services/execute";
import { type Job, newJob } from "@/server/store/queue";
import { loadRun } from "@/server/store/runs";
import { readRevision } from "./read-run";

/** Asks a model about the current revision, outside any transaction, and records what came of it. */
export async function reviewPlan(app: App, job: Job<"review">, signal: AbortSignal): Promise<void> {
  const { run_id, ticket, outages } = job.data;
  const recent = outages === 0 ? app.recentRuns.get(run_id) : undefined;
  const stored = recent?.state.run.ticket === ticket ? recent : await loadRun(app.db, run_id);
  const current = stored?.state.plan.revisions.at(-1);
  if (!current || stored?.state.run.ticket !== ticket) return app.queue.finish(job);

  const failing = outageOfFailing(job);
  if (failing) return recordOutage(app, job, failing);

  const { run, plan: history } = stored.state;
  const { conventions } = (await app.access.project(run.project_id)).settings;
  const { plan, attachments, revision } = await readRevision(app, run_id, current);
  const anchor = run.anchor ? await app.bodies.read<RootTaskAnchor>(run_id, run.anchor) : null;
  const parts = reviewPrompt({ anchor, conventions, plan, attachments, findings: openFindings(history) });
  const prompt = parts.join("");
  const read = (reply: string) => readReview(reply, prompt);
  const answer = await askModel(
    app,
    run,
    { prompt, schema: ReviewReply, read, family: run.author.family },
    signal,
  );

  if (answer.kind !== "answer") return recordOutage(app, job, answer);

  const saw = { attachments: attachments.map(({ name }) => name), conventions: conventions !== "" };
  await execute(app, {
    ...onRun(app, run_id, modelActor(answer)),
    command: (_, bodies) => {
      const exchange = exchangeOf(answer, parts, saw, bodies);
      return { type: "record_verdict", ticket, revision, review: answer.value, exchange };
    },
    finished: job,
  });
  if (outages > 0) await retryHeldWork(app);
}

async function recordOutage(app: App, job: Job<"review">, answer: NoAnswer): Promise<void> {
  const { run_id, ticket, outages } = job.data;
  const { kind, cause } = answer;
  const retry = newJob("review", { ...job.data, outages: outages + 1 }, secondsUntilRetry(answer, outages));
  await execute(app, {
    ...onRun(app, run_id, SYSTEM),
    command: () => ({ type: "record_no_verdict", ticket, kind, cause, tokens: totalTokens(answer.tokens) }),
    finished: job,
    jobs: ({ state }) => (state.run.ticket === ticket ? [retry] : []),
  });
}
