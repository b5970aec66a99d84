import { z } from "zod";
import { PersonRef } from "@/server/protocol/actor";
import { Reviewer } from "@/server/protocol/review/reply";

export const ServerStatus = z.object({
  version: z.string(),
  database: z.enum(["embedded", "server"]),
  url: z.string(),
  project: z.object({ id: z.string(), name: z.string() }),
  person: PersonRef.nullable().describe("Whose personal key is calling."),
  has_admin: z.boolean(),
  worker: z.boolean(),
  reviewers: z.array(Reviewer),
});
export type ServerStatus = z.infer<typeof ServerStatus>;

export const ReviewerTest = z.object({
  name: z.string(),
  ok: z.boolean(),
  detail: z.string(),
  duration_ms: z.int(),
});
export type ReviewerTest = z.infer<typeof ReviewerTest>;

/** In place of a reviewer's name, tests the built-in agents' model. */
export const PLANNER = "planner";
