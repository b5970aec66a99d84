import pLimit from "p-limit";
import { z } from "zod";
import type { Env } from "@/server/env";
import { askInTurn, PATIENCE, type ReviewerSlot, type Timing } from "./ask";
import type { Backend } from "./backend";
import { parseEntry } from "./entries";
import { causeCleaner } from "./secrets";
import type { Models, Planner, Question, ToolReply } from "./types";

/** Throws for an entry of COUNTERSIGN_REVIEWERS that makes no sense. Nothing is loaded or called until asked. */
export function createModels(env: Env, timing: Partial<Timing> = {}): Models {
  const slots = new Map<string, ReviewerSlot>();
  for (const name of env.COUNTERSIGN_REVIEWERS) {
    const { family, backend } = parseEntry(name, env);
    slots.set(name, {
      reviewer: { name, family },
      backend,
      limit: pLimit(env.COUNTERSIGN_REVIEW_CONCURRENCY),
    });
  }
  const setup = {
    timing: { ...PATIENCE, deadlineMs: env.COUNTERSIGN_REVIEW_TIMEOUT * 1000, ...timing },
    clean: causeCleaner(env.variables),
  };
  return {
    planner: createPlanner(env, setup),
    reviewers: [...slots.values()].map(({ reviewer }) => reviewer),
    ask(question, reviewers, signal) {
      const chosen = reviewers.flatMap(({ name }) => slots.get(name) ?? []);
      return askInTurn(question, chosen, setup, signal);
    },
  };
}

/** Throws for a COUNTERSIGN_PLANNER that makes no sense. */
function createPlanner(env: Env, setup: Parameters<typeof askInTurn>[2]): Planner | null {
  const name = env.COUNTERSIGN_PLANNER;
  if (!name) return null;
  const { family, model, backend, withTools } = parseEntry(name, env, "COUNTERSIGN_PLANNER");
  const limit = pLimit(env.COUNTERSIGN_REVIEW_CONCURRENCY);
  const ask = <T>(question: Question<T>, signal: AbortSignal, through: Backend) =>
    askInTurn(question, [{ reviewer: { name, family }, backend: through, limit }], setup, signal);

  const converse: Planner["converse"] = !withTools
    ? null
    : (conversation, signal) => {
        const step: Question<ToolReply> = {
          // Only measured, where a server reports no usage.
          prompt: JSON.stringify(conversation),
          schema: z.unknown(),
          read: (text) => ({ kind: "clear", value: JSON.parse(text) }),
          repository: null,
        };
        return ask(step, signal, (_, deadline) => withTools(conversation, deadline));
      };
  return { name, family, model, converse, ask: (question, signal) => ask(question, signal, backend) };
}
