import type { z } from "zod";
import type { App } from "@/server/engine/app";
import type { Executed } from "@/server/engine/execute";
import type { NewBodies } from "@/server/engine/store/bodies";
import { exchangeOf } from "@/server/engine/transcripts";
import type { Answer } from "@/server/models/types";
import type { Actor } from "@/server/protocol/actor";
import { eligibleReviewers } from "@/server/protocol/review/families";
import type { Reading } from "@/server/protocol/review/reply";
import type { Exchange } from "@/server/protocol/run/records";
import type { Run } from "@/server/protocol/run/state";
import { callModel, type Postponement, retryHeldWork } from "./outages";
import type { Job, Postponed } from "./queue";

type Prepared<T> = {
  parts: string[];
  saw: Omit<Exchange["saw"], "workspace">;
  schema: z.ZodType;
  read(reply: string, prompt: string): Reading<T>;
};

/** Work for a model to judge. Either record finishes the job. */
type ModelTask<T> = {
  run: Run;
  /** The author's. */
  family: string | null;
  prepare(): Promise<Prepared<T>>;
  record(value: T, actor: Actor, exchange: (bodies: NewBodies) => Exchange): Promise<Executed>;
  recordOutage(postponement: Postponement): Promise<Executed>;
};

/** Asks the first model that may judge the work, outside any transaction, and records what came of it. */
export async function askReviewers<T>(
  app: App,
  job: Job<Postponed>,
  signal: AbortSignal,
  { run, family, prepare, record, recordOutage }: ModelTask<T>,
): Promise<Executed> {
  const { outages } = job.data;
  const { settings } = await app.access.project(run.project_id);
  const reviewers = eligibleReviewers(app.models.reviewers, family, settings);
  const result = await callModel<Answer<T> & Pick<Prepared<T>, "parts" | "saw">>(app, job, {
    project_id: run.project_id,
    outages,
    models: reviewers.length > 0 ? reviewers : { missing: "No reviewer is configured." },
    async ask() {
      const { parts, saw, schema, read } = await prepare();
      const prompt = parts.join("");
      const question = {
        prompt,
        schema,
        read: (reply: string) => read(reply, prompt),
        repository: run.repository,
      };
      return { ...(await app.models.ask(question, reviewers, signal)), parts, saw };
    },
  });
  if ("outage" in result) return recordOutage(result);

  const { answer } = result;
  const { name } = answer.reviewer;
  const after = await record(answer.value, { kind: "model", id: null, name }, (bodies) =>
    exchangeOf(answer, answer.parts, answer.saw, bodies),
  );
  if (outages > 0) await retryHeldWork(app, { answered: [name] });
  return after;
}

/** Each reviewer has its own limit; this only keeps the worker from taking far more jobs than they can. */
export const reviewerSlots = ({ env, models }: App) =>
  env.COUNTERSIGN_REVIEW_CONCURRENCY * Math.max(models.reviewers.length, 1);
