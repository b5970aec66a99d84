import { z } from "zod";
import type { Database } from "@/server/db/database";
import { prepared } from "@/server/db/sql";
import type { App } from "@/server/engine/app";
import { type Ctx, projectOf } from "@/server/engine/calls/caller";
import { outageOfBudget, retryHeldWork } from "@/server/engine/jobs/outages";
import { NO_PLANNER } from "@/server/features/runs/builtin-run";
import { REVIEWS } from "@/server/features/runs/review-plan";
import { recordAudit } from "@/server/features/team/audit-log";
import { VALIDATIONS } from "@/server/features/traces/validate-report";
import { RequestError } from "@/server/protocol/request-error";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import { plural } from "@/server/protocol/text";
import { PLANNER } from "./wire";

export const MOST_TESTS_AN_HOUR = 20;

const PROBE = {
  prompt: 'This is a connection test. Answer with the JSON object {"ok": true} and nothing else.',
  schema: z.strictObject({ ok: z.boolean() }),
  read: (reply: string) =>
    reply.trim()
      ? ({ kind: "clear", value: null } as const)
      : ({ kind: "incomplete", why: "The reply was empty." } as const),
  repository: null,
};

function modelsToTest({ models }: App, name: string | null | undefined, signal: AbortSignal) {
  const { planner, reviewers } = models;
  if (name === PLANNER) {
    if (!planner) throw new RequestError("not_found", NO_PLANNER);
    return [{ name: planner.name, probe: () => planner.ask(PROBE, signal) }];
  }
  const chosen = reviewers.filter((reviewer) => !name || reviewer.name === name);
  if (name && chosen.length === 0) {
    throw new RequestError(
      "not_found",
      `No reviewer has that name. Use one from COUNTERSIGN_REVIEWERS, or "${PLANNER}".`,
    );
  }
  return chosen.map((reviewer) => ({
    name: reviewer.name,
    probe: () => models.ask(PROBE, [reviewer], signal),
  }));
}

/** A project's keys share one limit, so that no agent can use up a person's tests. */
async function requireWithinLimit({ app, caller }: Ctx, projectId: string): Promise<void> {
  const count = await countReviewerTest(app.db, caller.kind === "person" ? caller.id : projectId);
  if (count <= MOST_TESTS_AN_HOUR) return;
  throw new RequestError(
    "rate_limited",
    `Each test costs tokens, so there are at most ${MOST_TESTS_AN_HOUR} in an hour. Try again after the full hour; held work is retried without a test.`,
  );
}

type TestInput = { reviewer?: string | null; project_id?: string | null };

/** Sends a few words to each reviewer, to one, or to the planner. If one answers, what it held is tried again. */
export async function testReviewers(ctx: Ctx, { reviewer, ...input }: TestInput) {
  const { app, caller } = ctx;
  // The test goes on if its caller leaves, since its tokens must still be counted.
  const { signal } = new AbortController();
  const project_id = projectOf(ctx, input.project_id);
  const models = modelsToTest(app, reviewer, signal);
  if (models.length === 0) return { results: [] };
  const overBudget = await outageOfBudget(app, project_id);
  if (overBudget)
    return {
      results: models.map(({ name }) => ({
        name,
        ok: false,
        detail: overBudget.cause,
        duration_ms: 0,
      })),
    };
  await requireWithinLimit(ctx, project_id);

  let tokens = 0;
  const results = await Promise.all(
    models.map(async ({ name, probe }) => {
      const started = performance.now();
      const answer = await probe();
      tokens += totalTokens(answer.tokens);
      const detail = answer.kind === "answer" ? `${answer.model} answered.` : answer.cause;
      return {
        name,
        ok: answer.kind === "answer",
        detail,
        duration_ms: Math.round(performance.now() - started),
      };
    }),
  );
  await app.spending.add({ project_id, tokens });
  await recordAudit(app.db.prisma, [project_id], caller, {
    action: "reviewers_tested",
    target: project_id,
    detail: `tested ${plural(models.length, "model")}, for ${plural(tokens, "token")}`,
  });

  const answered = results.flatMap(({ name, ok }) => (ok ? name : []));
  if (answered.length === 0) return { results };
  const byPerson = caller.kind === "person";
  // "Retry all" means all: the project may have changed its reviewers since a review was held.
  if (byPerson && !reviewer) await retryHeldWork(app, { byPerson, queues: [REVIEWS.name, VALIDATIONS.name] });
  else await retryHeldWork(app, { byPerson, answered });
  return { results };
}

/** Counts one more test of the reviewers, and says how many that makes in this hour of the clock. */
async function countReviewerTest(db: Database, askerId: string): Promise<number> {
  const text = `INSERT INTO reviewer_tests AS tests (asker_id, hour, count) VALUES ($1, date_trunc('hour', now()), 1)
    ON CONFLICT (asker_id) DO UPDATE SET hour = excluded.hour,
      count = CASE WHEN tests.hour = excluded.hour THEN tests.count + 1 ELSE 1 END
    RETURNING count`;
  return (await db.query<{ count: number }>(prepared(text, [askerId])))[0]?.count ?? 0;
}
