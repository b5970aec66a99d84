import type { NoAnswer } from "@/server/models/types";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import type { Setback } from "@/server/protocol/run/park";
import { plural } from "@/server/protocol/text";
import { type Hastening, hasFailedTooOften, type Job, type Postponed } from "@/server/store/queue";
import type { App } from "./context";

export type Retry = { data: Required<Postponed>; seconds: number };
export type Outage = Setback & { retry_after_seconds?: number | null };

export function outageOf({ kind, cause, tokens, retry_after_seconds }: NoAnswer): Outage {
  return { kind, cause, tokens: totalTokens(tokens), retry_after_seconds };
}

/** An outage in which no model was asked. */
export function noAnswer(cause: string): NoAnswer {
  return {
    kind: "outage",
    cause,
    retry_after_seconds: null,
    tokens: { input: 0, output: 0, estimated: false },
  };
}

/** The job may be what keeps stopping the server, so it is not tried again unless a person asks. */
export function outageOfFailing(job: Job): Outage | null {
  if (!hasFailedTooOften(job)) return null;
  const cause = `The server failed or went down ${job.failures} times while it worked on this, and has stopped trying. Its log may have the cause.`;
  return { kind: "server_failed", cause, tokens: 0 };
}

/** Asked before every call to a model. */
export async function outageOfBudget(app: App, projectId: string): Promise<Outage | null> {
  const { daily_token_budget: budget } = (await app.access.project(projectId)).settings;
  if (!(await app.spending.hasReached(projectId, budget))) return null;
  const cause = `This project has spent its daily budget of ${plural(budget, "token")}, so no model is asked. An admin can raise it in the project's settings.`;
  return { kind: "daily_budget", cause, tokens: 0 };
}

/** When to ask again: soon while failing is free, ever more rarely while it costs tokens, and null for never. */
export function planRetry(outage: Outage, outages: number, asked: { name: string }[]): Retry | null {
  if (outage.kind === "server_failed") return null;
  const retry_after = outage.retry_after_seconds ?? 0;
  const backOff = Math.min(5 * 2 ** outages, outage.tokens > 0 ? 3600 : 60);
  // What is too long for a model is no shorter when that model recovers.
  const waits_for = outage.kind === "outage" ? asked.map(({ name }) => name) : [];
  return { data: { outages: outages + 1, waits_for, retry_after }, seconds: Math.max(backOff, retry_after) };
}

/**
 * Held work tries again now: all of it, as at start-up, or what `which` picks. It still waits out a vendor's
 * Retry-After, unless a person asks or that model is no longer configured.
 */
export async function retryHeldWork(
  app: App,
  { byPerson, ...which }: Partial<Omit<Hastening, "honoured">> & { byPerson?: boolean } = {},
): Promise<void> {
  const { reviewers, planner } = app.models;
  const honoured = byPerson ? [] : [...reviewers, planner].flatMap((model) => model?.name ?? []);
  await app.queue.hasten({ queues: ["review", "validate", "agent"], ...which, honoured });
  app.changes.signal("jobs");
}
