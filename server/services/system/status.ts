import { z } from "zod";
import { VERSION } from "@/local/package-root";
import { Refusal } from "@/server/protocol/refusal";
import { hasAdmin } from "@/server/services/accounts/people";
import { retryHeldWork } from "@/server/services/ask-model";
import { type App, type Ctx, projectOf } from "@/server/services/context";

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

/** Sends each reviewer a few words. If one answers, whatever an outage holds is tried again. */
export async function testReviewers(ctx: Ctx, input: { reviewer?: string | null }) {
  const { app, signal = new AbortController().signal } = ctx;
  projectOf(ctx);
  const chosen = app.models.reviewers.filter(({ name }) => !input.reviewer || name === input.reviewer);
  if (input.reviewer && chosen.length === 0) {
    throw new Refusal("not_found", "No reviewer has that name. Use one from COUNTERSIGN_REVIEWERS.");
  }
  const results = await Promise.all(
    chosen.map(async (reviewer) => {
      const started = Date.now();
      const answer = await app.models.ask(PROBE, [reviewer], signal);
      const detail = answer.kind === "answer" ? `${answer.model} answered.` : answer.cause;
      return { name: reviewer.name, ok: answer.kind === "answer", detail, duration_ms: Date.now() - started };
    }),
  );
  if (results.some(({ ok }) => ok)) await retryHeldWork(app);
  return { results };
}
