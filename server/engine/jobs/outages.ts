import type { App } from "@/server/engine/app";
import type { NoAnswer } from "@/server/models/types";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import type { Outage } from "@/server/protocol/run/park";
import { plural } from "@/server/protocol/text";
import { type HastenFilter, hasFailedTooOften, type Job, type Postponed } from "./queue";

export type Retry = { data: Required<Postponed>; seconds: number };

/** Model work that came to nothing, and when to try it again: null is never. */
export type Postponement = { outage: Outage; retry: Retry | null };

export type ModelCall<Answer> = {
  project_id: string;
  /** The outages that this work has met so far. */
  outages: number;
  /** The models that it may ask, or why it has none. */
  models: { name: string }[] | { missing: string };
  ask(): Promise<Answer | NoAnswer>;
};

/** Every job asks its model through here, so that each bound and each kind of outage is handled once. */
export async function callModel<Answer extends { kind: "answer" }>(
  app: App,
  job: Job,
  { project_id, outages, models, ask }: ModelCall<Answer>,
): Promise<{ answer: Answer } | Postponement> {
  const failing = outageOfFailing(job);
  if (failing) return postpone(failing, outages);
  if ("missing" in models) return postpone({ kind: "outage", cause: models.missing, tokens: 0 }, outages);
  const overBudget = await outageOfBudget(app, project_id);
  if (overBudget) return postpone(overBudget, outages);

  const answer = await ask();
  if (answer.kind === "answer") return { answer };
  const { kind, cause, tokens, retry_after_seconds } = answer;
  // What is too long for a model is no shorter when that model recovers.
  const waits_for = kind === "outage" ? models.map(({ name }) => name) : [];
  return postpone({ kind, cause, tokens: totalTokens(tokens) }, outages, waits_for, retry_after_seconds ?? 0);
}

/** It asks again soon while failing is free, and ever more rarely while it costs tokens. */
export function postpone(
  outage: Outage,
  outages: number,
  waits_for: string[] = [],
  retry_after = 0,
): Postponement {
  if (outage.kind === "server_failed") return { outage, retry: null };
  const backOff = Math.min(5 * 2 ** outages, outage.tokens > 0 ? 3600 : 60);
  const data = { outages: outages + 1, waits_for, retry_after };
  return { outage, retry: { data, seconds: Math.max(backOff, retry_after) } };
}

/** The job may be what keeps stopping the server, so it is not tried again unless a person asks. */
export function outageOfFailing(job: Job): Outage | null {
  if (!hasFailedTooOften(job)) return null;
  const cause = `The server failed or went down ${job.failures} times while it worked on this, and has stopped trying. Its log may have the cause.`;
  return { kind: "server_failed", cause, tokens: 0 };
}

/** Asked before the server calls a model. */
export async function outageOfBudget(app: App, projectId: string): Promise<Outage | null> {
  const { daily_token_budget: budget } = (await app.access.project(projectId)).settings;
  if (!(await app.spending.hasReached(projectId, budget))) return null;
  const cause = `This project has spent its daily budget of ${plural(budget, "token")}, so no model is asked. An admin can raise it in the project's settings.`;
  return { kind: "daily_budget", cause, tokens: 0 };
}

/**
 * Held work tries again now: all of it, as at start-up, or what `which` picks. It still waits out a vendor's
 * Retry-After, unless a person asks or that model is no longer configured.
 */
export async function retryHeldWork(
  app: App,
  { byPerson, ...which }: Omit<HastenFilter, "honoured"> & { byPerson?: boolean } = {},
): Promise<void> {
  const { reviewers, planner } = app.models;
  const honoured = byPerson ? [] : [...reviewers, planner].flatMap((model) => model?.name ?? []);
  await app.queue.hasten({ ...which, honoured });
  app.changes.signal("jobs");
}
