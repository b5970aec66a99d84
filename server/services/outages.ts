import type { NoAnswer } from "@/server/models/types";
import type { Hastening, Job, Postponed } from "@/server/store/queue";
import type { App } from "./context";

export type Retry = { data: Required<Postponed>; seconds: number };

/** An outage in which no model was asked. */
export function noAnswer(cause: string): NoAnswer {
  return {
    kind: "outage",
    cause,
    retry_after_seconds: null,
    tokens: { input: 0, output: 0, estimated: false },
  };
}

const MOST_FAILURES = 5;

/** A job that keeps failing here is an outage like any other, so that a person hears of it. */
export function outageOfFailing({ failures = 0 }: Job, advice = ""): NoAnswer | null {
  if (failures < MOST_FAILURES) return null;
  return noAnswer(`The server failed at this several times. Its log has the cause. ${advice}`.trim());
}

/** When to ask again: soon while failing is free, ever more rarely while it costs tokens. */
export function planRetry(outage: NoAnswer, outages: number, asked: { name: string }[]): Retry {
  const retry_after = outage.retry_after_seconds ?? 0;
  const backOff = Math.min(5 * 2 ** outages, outage.tokens.output > 0 ? 3600 : 60);
  // What is too long for a model is no shorter when that model recovers.
  const waits_for = outage.kind === "too_long" ? [] : asked.map(({ name }) => name);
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
