import { z } from "zod";
import { VERSION } from "@/local/package-root";
import { Refusal } from "@/server/protocol/refusal";
import { PLANNER } from "@/server/protocol/wire/inbox";
import { hasAdmin } from "@/server/services/accounts/people";
import { NO_PLANNER } from "@/server/services/agents/enlist";
import { type App, type Ctx, projectOf } from "@/server/services/context";
import { retryHeldWork } from "@/server/services/outages";

export async function isHealthy(app: App): Promise<boolean> {
  return app.db.query({ text: "SELECT 1" }).then(
    () => true,
    () => false,
  );
}

export async function getStatus(ctx: Ctx) {
  const { app } = ctx;
  const { id, name } = await app.access.project(projectOf(ctx));
  return {
    version: VERSION,
    database: app.db.kind,
    url: app.url,
    project: { id, name },
    has_admin: await hasAdmin(app),
    worker: app.env.COUNTERSIGN_WORKER,
    reviewers: app.models.reviewers,
  };
}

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
    if (!planner) throw new Refusal("not_found", NO_PLANNER);
    return [{ name: planner.name, probe: () => planner.ask(PROBE, signal) }];
  }
  const chosen = reviewers.filter((reviewer) => !name || reviewer.name === name);
  if (name && chosen.length === 0) {
    throw new Refusal(
      "not_found",
      `No reviewer has that name. Use one from COUNTERSIGN_REVIEWERS, or "${PLANNER}".`,
    );
  }
  return chosen.map((reviewer) => ({
    name: reviewer.name,
    probe: () => models.ask(PROBE, [reviewer], signal),
  }));
}

/** Sends a few words to each reviewer, to one, or to the planner. If one answers, what it held is tried again. */
export async function testReviewers(ctx: Ctx, { reviewer }: { reviewer?: string | null }) {
  const { app, signal = new AbortController().signal } = ctx;
  projectOf(ctx);
  const results = await Promise.all(
    modelsToTest(app, reviewer, signal).map(async ({ name, probe }) => {
      const started = Date.now();
      const answer = await probe();
      const detail = answer.kind === "answer" ? `${answer.model} answered.` : answer.cause;
      return { name, ok: answer.kind === "answer", detail, duration_ms: Date.now() - started };
    }),
  );
  const answered = results.flatMap(({ name, ok }) => (ok ? name : []));
  if (answered.length === 0) return { results };

  const byPerson = ctx.caller.kind === "person";
  // "Retry all" means all: the project may have changed its reviewers since a review was held.
  if (byPerson && !reviewer) await retryHeldWork(app, { byPerson, queues: ["review", "validate"] });
  else await retryHeldWork(app, { byPerson, answered });
  return { results };
}
