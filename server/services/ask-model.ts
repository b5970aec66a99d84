import type { Answer, NoAnswer, Question } from "@/server/models/types";
import type { Actor } from "@/server/protocol/actor";
import { eligibleReviewers } from "@/server/protocol/review/families";
import type { BodyRef, Exchange } from "@/server/protocol/run/records";
import type { Run } from "@/server/protocol/run/state";
import type { TranscriptView } from "@/server/protocol/wire/run-views";
import type { NewBodies } from "@/server/store/bodies";
import type { Job } from "@/server/store/queue";
import type { App } from "./context";

type Transcript = { prompt: (string | { body: BodyRef })[]; replies: string[] };
type Asked<T> = Pick<Question<T>, "schema" | "read"> & { prompt: string; family: string | null };

/** Longer parts of a prompt are stored by themselves, so that a plan or the instructions are kept once. */
const INLINE_CHARACTERS = 1000;

/** Asks the first model that may judge work by this family. */
export async function askModel<T>(app: App, run: Run, asked: Asked<T>, signal: AbortSignal) {
  const { settings } = await app.access.project(run.project_id);
  const reviewers = eligibleReviewers(app.models.reviewers, asked.family, settings);
  if (reviewers.length > 0)
    return app.models.ask({ ...asked, repository: run.repository }, reviewers, signal);
  return unasked("No reviewer is configured.");
}

export function modelActor({ reviewer }: Answer<unknown>): Actor {
  return { kind: "model", id: null, name: reviewer.name };
}

export function exchangeOf(
  { reviewer, model, tokens, duration_ms, replies, workspace }: Answer<unknown>,
  promptParts: string[],
  saw: Omit<Exchange["saw"], "workspace">,
  bodies: NewBodies,
): Exchange {
  const prompt = promptParts.map((part) =>
    part.length > INLINE_CHARACTERS ? { body: bodies.put(part) } : part,
  );
  const transcript = bodies.put({ prompt, replies } satisfies Transcript);
  const { name, family } = reviewer;
  return { reviewer: name, model, family, tokens, duration_ms, saw: { ...saw, workspace }, transcript };
}

export async function readTranscript(app: App, runId: string, ref: BodyRef): Promise<TranscriptView> {
  const { prompt, replies } = await app.bodies.read<Transcript>(runId, ref);
  const read = await app.bodies.open(
    runId,
    prompt.map((part) => (typeof part === "string" ? null : part.body)),
  );
  return {
    prompt: prompt.map((part) => (typeof part === "string" ? part : read<string>(part.body))).join(""),
    replies,
  };
}

/** When to ask again after an outage: soon while failing is free, ever more rarely while it costs tokens. */
export function secondsUntilRetry({ tokens, retry_after_seconds }: NoAnswer, outages: number): number {
  const longest = tokens.output > 0 ? 3600 : 60;
  return Math.max(Math.min(5 * 2 ** outages, longest), Math.min(retry_after_seconds ?? 0, 86_400));
}

/** Whatever an outage holds tries again now. */
export async function retryHeldWork(app: App): Promise<void> {
  await app.queue.hasten(["review", "validate"]);
  app.changes.signal("jobs");
}

const MOST_FAILURES = 5;

/** A job that keeps failing here is an outage like any other, so that a person hears of it. */
export function outageOfFailing({ failures = 0 }: Job): NoAnswer | null {
  return failures < MOST_FAILURES
    ? null
    : unasked("The server failed at this several times. Its log has the cause.");
}

function unasked(cause: string): NoAnswer {
  return {
    kind: "outage",
    cause,
    retry_after_seconds: null,
    tokens: { input: 0, output: 0, estimated: false },
  };
}
