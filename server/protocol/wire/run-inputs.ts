import { z } from "zod";
import { Label, Note, RootTaskAnchor, Text } from "@/server/protocol/fields";
import { DecisionKind, RunStatus, Scope, WaitingOn } from "@/server/protocol/run/records";
import { RoundCap } from "@/server/protocol/settings";
import { isJsonObject, type Plan } from "@/server/protocol/text";
import { Id, PageInput, Until, Wait } from "./common";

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

const submission = {
  attachments: z.array(Attachment).max(200).nullish().describe("Files that the plan cites."),
  rebuttals: z.array(Rebuttal).max(200).nullish().describe("Answers to findings that you did not act on."),
  wait: Wait,
  until: Until,
};

export const CreateRunInput = z.strictObject({
  scope: Scope.describe("`plan` ends at an approved plan, `tasks` builds without one, `full` does both."),
  title: Label.nullish(),
  anchor: RootTaskAnchor.nullish(),
  request: Text.nullish(),
  builtin: z
    .union([z.boolean(), z.literal("planning")], 'must be true, false or "planning"')
    .nullish()
    .describe(
      "Have the server's own agents do the work. With `planning` they clarify and plan, and your agent builds. " +
        "With scope `plan` they start from a `request` or an `anchor`, and stop at the approved plan.",
    ),
  plan: PlanField.nullish(),
  author: AuthorInput.nullish(),
  max_review_rounds: RoundCap.nullish(),
  external_id: ExternalId.nullish(),
  repository: Text.max(1000).nullish().describe("The path of the repository that the work is about."),
  project_id: Id.nullish().describe("For people in several projects. A key has its own."),
  ...submission,
});
export type CreateRunInput = z.infer<typeof CreateRunInput>;

export const GetRunInput = z.strictObject({ id: Id, wait: Wait, until: Until });

export const SubmitPlanInput = z.strictObject({ id: Id, plan: PlanField, ...submission });
export type SubmitPlanInput = z.infer<typeof SubmitPlanInput>;

export const EscalateInput = z.strictObject({ id: Id, reason: Note, wait: Wait });
export type EscalateInput = z.infer<typeof EscalateInput>;

export const DecideInput = z.strictObject({
  id: Id,
  decision: DecisionKind,
  revision: z.int().min(0).nullish().describe("The revision that you read; 0 or null if there is none."),
  version: z.int().describe("The run's version when you read it."),
  reason: z.string().trim().max(20_000).nullish(),
  comments: z
    .array(z.strictObject({ text: Note, quote: Note.nullish() }))
    .max(200)
    .nullish(),
  plan: PlanField.nullish().describe(
    "With `approve`: your edited text, which becomes the approved revision.",
  ),
  extra: z.int().min(1).nullish().describe("How far to raise the bound that the run has reached."),
  to: Label.nullish().describe("With `escalate`: a person's id or email address."),
  wait: Wait,
});
export type DecideInput = z.infer<typeof DecideInput>;

export const WaiveInput = z.strictObject({ id: Id, finding_id: Label, reason: Note });
export type WaiveInput = z.infer<typeof WaiveInput>;

export const MOST_QUESTIONS = 5;

export const Question = z.strictObject({
  text: Text.max(2000),
  options: z.array(Label).max(6).default([]).describe("Likely answers. A person may give any other."),
});
export type Question = z.infer<typeof Question>;

export const AskInput = z.strictObject({
  id: Id,
  questions: z.array(Question).min(1).max(MOST_QUESTIONS),
  wait: Wait,
});
export type AskInput = z.infer<typeof AskInput>;

export const AnswerInput = z.strictObject({
  id: Id,
  round: z.int().describe("The round of questions that you read, from 1."),
  answers: z
    .array(Note.nullable())
    .max(MOST_QUESTIONS)
    .describe("One for each question, in order. Null leaves it to the clarifier."),
});
export type AnswerInput = z.infer<typeof AnswerInput>;

export const ProposeAnchorInput = z.strictObject({
  id: Id,
  anchor: RootTaskAnchor.nullable().describe("Null leaves the writing to a person."),
  wait: Wait,
});
export type ProposeAnchorInput = z.infer<typeof ProposeAnchorInput>;

export const ConfirmAnchorInput = z.strictObject({ id: Id, anchor: RootTaskAnchor });
export type ConfirmAnchorInput = z.infer<typeof ConfirmAnchorInput>;

export const GetRevisionInput = z.strictObject({ id: Id, revision: z.int() });
export const GetTranscriptInput = z.strictObject({ id: Id, transcript: Id });
export const ListEventsInput = PageInput.extend({ id: Id });

export const ListDocumentsInput = PageInput.extend({ id: Id });
export type ListDocumentsInput = z.infer<typeof ListDocumentsInput>;
export const GetDocumentInput = z.strictObject({ id: Id, ref_id: Label });
export type GetDocumentInput = z.infer<typeof GetDocumentInput>;

export const ListRunsInput = PageInput.extend({
  status: RunStatus.optional(),
  scope: Scope.optional(),
  waiting_on: WaitingOn.optional(),
  project_id: Id.optional(),
  external_id: ExternalId.optional(),
  search: Label.optional().describe("Words from the title or the plan."),
});
export type ListRunsInput = z.infer<typeof ListRunsInput>;
