import { z } from "zod";
import { LIMITS } from "./limits";

export const PageInput = z.strictObject({
  cursor: z.string().max(300).nullish(),
  limit: z.int().min(1).max(LIMITS.pageSize).default(50),
});

export type Page<T> = { items: T[]; next_cursor: string | null };

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

/** Counts stop here, so that they cost the same however long the queue is. */
export const MOST_COUNTED = 1000;
