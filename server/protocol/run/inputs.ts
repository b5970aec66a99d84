import { z } from "zod";
import { Label, Note, Text, Until, Wait } from "@/server/protocol/fields";
import { familyOf } from "@/server/protocol/review/families";
import { isJsonObject, type Plan } from "@/server/protocol/text";
import type { Author } from "./records";

function isFilledPlan(plan: unknown): boolean {
  if (typeof plan === "string") return /[^\s\p{Cc}\p{Cf}]/u.test(plan);
  return isJsonObject(plan) && Object.keys(plan).length > 0;
}

export const PlanField = z
  .unknown()
  .refine(isFilledPlan, "must be text that is not blank, or a JSON object that is not empty")
  .meta({
    description: "Text, usually Markdown, or a JSON object.",
    anyOf: [{ type: "string" }, { type: "object", additionalProperties: true }],
  }) as z.ZodType<Plan, Plan>;

export const Attachment = z.strictObject({ name: Text.max(1000), content: z.string() });
export type Attachment = z.infer<typeof Attachment>;

export const Rebuttal = z.strictObject({ id: Label.describe("The finding's id, such as F2."), text: Note });
export type Rebuttal = z.infer<typeof Rebuttal>;

export const AuthorInput = z
  .strictObject({ name: Label.nullish(), model: Label.nullish(), family: Label.nullish() })
  .describe("Who writes the work. A reviewer of another family is chosen from `family` or `model`.");
export type AuthorInput = z.infer<typeof AuthorInput>;

export const ExternalId = Text.max(2000).describe("Your own name for this work; the same id finds it again.");

export const SUBMISSION_FIELDS = {
  attachments: z.array(Attachment).max(200).nullish().describe("Files that the plan cites."),
  rebuttals: z.array(Rebuttal).max(200).nullish().describe("Answers to findings that you did not act on."),
  wait: Wait,
  until: Until,
};

export const MOST_QUESTIONS = 5;

export const Question = z.strictObject({
  text: Text.max(2000),
  options: z.array(Label).max(6).default([]).describe("Likely answers. A person may give any other."),
});
export type Question = z.infer<typeof Question>;

export function authorOf(author: AuthorInput | null | undefined): Author {
  return { name: author?.name ?? null, model: author?.model ?? null, family: familyOf(author ?? {}) };
}
