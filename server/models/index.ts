import pLimit from "p-limit";
import type { Env } from "@/server/env";
import { askInTurn, PATIENCE, type Pace, type Seat } from "./ask";
import { parseEntry } from "./entries";
import { createPlanner } from "./planner";
import { causeCleaner } from "./secrets";
import type { Models } from "./types";

/** Throws for an entry of COUNTERSIGN_REVIEWERS that makes no sense. Nothing is loaded or called until asked. */
export function createModels(env: Env, pace: Partial<Pace> = {}): Models {
  const seats = new Map<string, Seat>();
  for (const name of env.COUNTERSIGN_REVIEWERS) {
    const { family, backend } = parseEntry(name, env);
    seats.set(name, {
      reviewer: { name, family },
      backend,
      limit: pLimit(env.COUNTERSIGN_REVIEW_CONCURRENCY),
    });
  }
  const setup = {
    pace: { ...PATIENCE, deadlineMs: env.COUNTERSIGN_REVIEW_TIMEOUT * 1000, ...pace },
    clean: causeCleaner(env.variables),
  };
  return {
    planner: createPlanner(env, setup),
    reviewers: [...seats.values()].map(({ reviewer }) => reviewer),
    ask(question, reviewers, signal) {
      const chosen = reviewers.flatMap(({ name }) => seats.get(name) ?? []);
      return askInTurn(question, chosen, setup, signal);
    },
  };
}
