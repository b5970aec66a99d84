import type { z } from "zod";
import type { Answer } from "@/server/models/types";
import type { Actor } from "@/server/protocol/actor";
import { eligibleReviewers } from "@/server/protocol/review/families";
import type { Reading } from "@/server/protocol/review/reply";
import type { Setback } from "@/server/protocol/run/park";
import type { BodyRef, Exchange } from "@/server/protocol/run/records";
import type { Run } from "@/server/protocol/run/state";
import type { TranscriptView } from "@/server/protocol/wire/run-views";
import type { NewBodies } from "@/server/store/bodies";
import type { Job } from "@/server/store/queue";
import type { App } from "./context";
import {
  noAnswer,
  type Outage,
  outageOf,
  outageOfBudget,
  outageOfFailing,
  planRetry,
  type Retry,
  retryHeldWork,
} from "./outages";

type Transcript = { prompt: (string | { body: BodyRef })[]; replies: string[] };

type Seen = Omit<Exchange["saw"], "workspace">;
type Prepared<T> = {
  parts: string[];
  saw: Seen;
  schema: z.ZodType;
  read(reply: string, prompt: string): Reading<T>;
};

/** Work for a model to judge. Either record finishes the job. */
type Matter<T> = {
  run: Run;
  /** The author's. */
  family: string | null;
  prepare(): Promise<Prepared<T>>;
  record(value: T, actor: Actor, exchange: (bodies: NewBodies) => Exchange): Promise<unknown>;
  recordOutage(outage: Setback, retry: Retry | null): Promise<unknown>;
};

/** Longer parts of a prompt are stored by themselves, so that a plan or the instructions are kept once. */
const INLINE_CHARACTERS = 1000;

/** Asks the first model that may judge the work, outside any transaction, and records what came of it. */
export async function askModel<T>(
  app: App,
  job: Job<"review" | "validate">,
  signal: AbortSignal,
  { run, family, prepare, record, recordOutage }: Matter<T>,
): Promise<void> {
  const { outages } = job.data;
  const postpone = async (outage: Outage, asked: { name: string }[] = []) => {
    await recordOutage(outage, planRetry(outage, outages, asked));
  };
  const failing = outageOfFailing(job);
  if (failing) return postpone(failing);

  const { settings } = await app.access.project(run.project_id);
  const reviewers = eligibleReviewers(app.models.reviewers, family, settings);
  if (reviewers.length === 0) return postpone(outageOf(noAnswer("No reviewer is configured.")));
  const overBudget = await outageOfBudget(app, run.project_id);
  if (overBudget) return postpone(overBudget);

  const { parts, saw, schema, read } = await prepare();
  const prompt = parts.join("");
  const question = {
    prompt,
    schema,
    read: (reply: string) => read(reply, prompt),
    repository: run.repository,
  };
  const answer = await app.models.ask(question, reviewers, signal);
  if (answer.kind !== "answer") return postpone(outageOf(answer), reviewers);

  const { name } = answer.reviewer;
  await record(answer.value, { kind: "model", id: null, name }, (bodies) =>
    exchangeOf(answer, parts, saw, bodies),
  );
  if (outages > 0) await retryHeldWork(app, { answered: [name] });
}

export function exchangeOf(
  { reviewer, model, tokens, duration_ms, replies, workspace }: Answer<unknown>,
  parts: string[],
  saw: Seen,
  bodies: NewBodies,
): Exchange {
  const prompt = parts.map((part) => (part.length > INLINE_CHARACTERS ? { body: bodies.put(part) } : part));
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
