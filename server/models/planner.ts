import pLimit from "p-limit";
import { z } from "zod";
import type { Env } from "@/server/env";
import { askInTurn } from "./ask";
import type { Backend } from "./backend";
import { parseEntry } from "./entries";
import type { Move, Planner, Question } from "./types";

/** Throws for a COUNTERSIGN_PLANNER that makes no sense. */
export function createPlanner(env: Env, setup: Parameters<typeof askInTurn>[2]): Planner | null {
  const name = env.COUNTERSIGN_PLANNER;
  if (!name) return null;
  const { family, model, backend, withTools } = parseEntry(name, env, "COUNTERSIGN_PLANNER");
  const limit = pLimit(env.COUNTERSIGN_REVIEW_CONCURRENCY);
  const ask = <T>(question: Question<T>, signal: AbortSignal, through: Backend) =>
    askInTurn(question, [{ reviewer: { name, family }, backend: through, limit }], setup, signal);

  const converse: Planner["converse"] = !withTools
    ? null
    : (conversation, signal) => {
        const step: Question<Move> = {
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
