import { z } from "zod";
import { Id, Label, RootTaskAnchor } from "@/server/protocol/fields";
import { PageInput } from "@/server/protocol/paging";
import { Verdict } from "@/server/protocol/review/reply";
import { Attachment, PlanField } from "@/server/protocol/run/inputs";
import { Finding } from "@/server/protocol/run/records";
import { FIGURES } from "./counts";
import { EVER } from "./period";

const Figure = z.enum(FIGURES).meta({ id: "Figure" });
const Day = z.iso
  .date("must be a day such as 2026-01-31")
  .refine((day) => day >= EVER.from && day <= EVER.to, `must be from ${EVER.from} to ${EVER.to}`);
const PairName = z
  .string()
  .max(1000)
  .regex(/^[^\0]*$/, "must not hold NUL");

const inProject = {
  project_id: Id.optional().describe("For people in several projects. A key has its own."),
};
const selection = {
  ...inProject,
  from: Day.optional().describe("Only runs that started on this day (UTC) or later."),
  to: Day.optional().describe("Only runs that started on this day (UTC) or earlier."),
  author: PairName.optional().describe("The author's model, else its family. Empty for an unstated one."),
  reviewer: PairName.optional().describe("As in COUNTERSIGN_REVIEWERS. Empty for runs that no model saw."),
};

export const InsightsInput = z.strictObject(selection);
export type InsightsInput = z.infer<typeof InsightsInput>;

export const FigureRunsInput = PageInput.extend({ ...selection, figure: Figure });
export type FigureRunsInput = z.infer<typeof FigureRunsInput>;

export const ProjectPage = PageInput.extend(inProject);
export type ProjectPage = z.infer<typeof ProjectPage>;

export const Rate = z
  .object({
    count: z.int(),
    of: z.int().describe("The sample size."),
    rate: z.number().nullable(),
    low: z.number().nullable().describe("With `high`, the 95% Wilson interval."),
    high: z.number().nullable(),
    figure: Figure.describe("Lists the runs behind `count`."),
    sample: Figure.describe("Lists the runs behind `of`."),
  })
  .meta({ id: "Rate" });
export type Rate = z.infer<typeof Rate>;

export const Mean = z.object({ total: z.number(), of: z.int(), mean: z.number().nullable(), figure: Figure });
export type Mean = z.infer<typeof Mean>;

export const Spending = z.object({
  tokens: z.number(),
  cost: z.number().nullable().describe("US dollars. Null while any of the tokens has no price."),
  priced_cost: z.number().describe("What the tokens that have a price cost."),
  unpriced_tokens: z.number(),
});
export type Spending = z.infer<typeof Spending>;

const PerPlan = Spending.extend({ plans: z.int() }).nullable();
const Banded = Mean.extend({ bands: z.array(Rate) });
const Trust = z.object({
  refused: Rate,
  overruled: Rate,
  revoked: Rate,
  waived: Rate,
  contradicted: Rate,
  unclear: Rate,
  outages: Rate,
  agreement: Rate,
  agreement_on_approvals: Rate,
  agreement_on_refusals: Rate,
});

const Dollars = z.number().min(0).max(1e6).describe("US dollars for a million tokens.");
export const Price = z.strictObject({
  reviewer: Label.regex(/^\P{Cc}*$/u, "must not hold control characters"),
  input: Dollars,
  output: Dollars,
});
export type Price = z.infer<typeof Price>;

export const SetPricesInput = z.strictObject({ project_id: Id, prices: z.array(Price).max(200) });
export type SetPricesInput = z.infer<typeof SetPricesInput>;

export const InsightsView = z.object({
  project_id: z.string(),
  complete: z.boolean().describe("False while a backlog of runs is still being counted."),
  runs: z.int(),
  trust: Trust,
  rounds: Banded,
  parking: z.object({ any: Rate, reasons: z.array(Rate) }),
  waiting_ms: z.object({ model: Mean, agent: Mean, person: Mean }),
  acknowledge_ms: Banded,
  spending: Spending.extend({
    estimated_tokens: z.int(),
    per_plan: PerPlan,
    months: z.array(Spending.extend({ month: z.string() })),
  }),
  pairs: z
    .array(
      z.object({
        author: z.string(),
        reviewer: z.string(),
        runs: z.int(),
        rounds: Mean,
        trust: Trust,
        per_plan: PerPlan,
      }),
    )
    .describe("Every pair of the period, whichever is chosen."),
  prices: z.array(Price),
});
export type InsightsView = z.infer<typeof InsightsView>;

/** What a reviewer is shown. */
const PlanForReview = z.object({
  plan: PlanField,
  anchor: RootTaskAnchor.nullable(),
  conventions: z.string(),
  attachments: z.array(Attachment),
});
export type PlanForReview = z.infer<typeof PlanForReview>;

export const LabelledPlan = PlanForReview.extend({
  name: z.string(),
  label: z.enum(["sound", "flawed"]),
  kind: z.string().nullable(),
  flaw: z.string().nullable(),
});
export type LabelledPlan = z.infer<typeof LabelledPlan>;

export const CheckSummary = z.object({ id: z.string(), created_at: z.string() });

export const CheckView = CheckSummary.extend({
  ...PlanForReview.shape,
  result: z
    .object({
      answer: Verdict,
      answered_by: z.string(),
      verdict: Verdict,
      reviewer: z.string(),
      summary: z.string(),
      findings: z.array(Finding),
      run_id: z.string(),
      revoke: z
        .object({ revision: z.int(), version: z.int() })
        .nullable()
        .describe("Where the answer goes against an approval that still stands: what a decision must name."),
    })
    .nullable()
    .describe("Null until a person has answered."),
});
export type CheckView = z.infer<typeof CheckView>;

export const AnswerCheckInput = z.strictObject({ id: Id, answer: Verdict });
export type AnswerCheckInput = z.infer<typeof AnswerCheckInput>;
