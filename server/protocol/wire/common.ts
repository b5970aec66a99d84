import { z } from "zod";
import { LIMITS } from "@/server/protocol/limits";

export const Id = z.string().min(1).max(100);

export const Wait = z
  .number()
  .min(0)
  .max(LIMITS.waitSeconds)
  .optional()
  .describe("Seconds to hold the answer until it is the agent's turn or the work has ended.");

export const Until = z
  .enum(["turn", "verdict"])
  .optional()
  .describe("With `verdict`, a wait also ends once the run needs a person.");

export const PageInput = z.strictObject({
  cursor: z.string().max(300).nullish(),
  limit: z.int().min(1).max(LIMITS.pageSize).default(50),
});

export type Page<T> = { items: T[]; next_cursor: string | null };

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

export const PersonRef = z.object({ id: z.string(), name: z.string() });
export type PersonRef = z.infer<typeof PersonRef>;
