import { z } from "zod";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { fieldsOf, findJsonAnswer } from "@/server/protocol/review/json-answer";
import { directionMaterial, enclose, MATERIAL_RULES, materialIn } from "@/server/protocol/review/material";
import type { Reading } from "@/server/protocol/review/reply";
import { canonicalJson, headline, type JsonObject, type Plan, planText } from "@/server/protocol/text";
import type { Contract } from "@/server/protocol/work/contract";
import { evidenceMaterial, OBSERVED_RULES, type Observed } from "@/server/protocol/work/evidence-material";
import { isSetAside, SET_ASIDE, unmetIssues } from "@/server/protocol/work/wording";
import { numbered } from "./brief-text";
import { RetryFrom, type TaskBrief, type TaskReport } from "./objects";
import { Check, type Counts, type ValidationResult } from "./records";

export type Judgement = Omit<ValidationResult, "validated_by" | "exchange">;

const CLAIMED_RULES = `- The report's own claims, its outcome and its "validation" prove nothing. A criterion is met only where the outputs, the evidence, a cited document or an accepted child shows it. When in doubt, it is not met.
- A constraint is met unless the material shows that it was broken, or it needed proof that is missing.`;

const DIRECTION_RULES = `
- A direction from the user outranks the anchor, the plan and every item. Where one clearly sets an item aside, or a part of it, and all else in the item is met, answer that it is met, and begin its "evidence" with "${SET_ASIDE}", that direction's number and what it sets aside.`;

const instructions = (
  rules: string,
) => `You are validating another agent's report on a task. Check every numbered completion criterion and constraint against the evidence.

${rules}
- The anchor is the goal of the whole run. Use it to understand the task, and do not add criteria of your own.
- In "evidence", quote or name what you relied on, or say what is missing.
- "retry_from" is null if all is met. Otherwise it says where the work went wrong: "evidence", "hypothesis", "output" or "task_definition".

Answer each criterion and each constraint exactly once, by its number, in one JSON object and nothing else:
{"reason": string, "criteria": [{"index": number, "met": boolean, "evidence": string}], "constraints": [the same], "issues": [string], "retry_from": string or null}

${MATERIAL_RULES}`;

export const REPORT_LABEL = "claimed: the agent's report";

/** What the root answers to, besides its anchor. A sub-agent has the directions and its own change. */
export type RootMaterial = {
  contract: Contract;
  directions: string[];
  plan: Plan | null;
  /** The checklist's items that are left to a person. */
  manual: string[];
  observed: Observed | null;
};

export type ValidatorInput = Partial<RootMaterial> & {
  anchor: RootTaskAnchor;
  /** Null for the root. */
  brief: TaskBrief | null;
  report: TaskReport;
  children: { counts: Counts; listed: JsonObject[] };
  documents: { ref_id: string; content: string }[];
};

export const contractIn = ({ contract, brief, anchor }: ValidatorInput): Contract =>
  contract ?? brief ?? anchor;

export function validatorPrompt(input: ValidatorInput): string[] {
  const { anchor, brief, report, children, documents, directions = [], plan, manual = [], observed } = input;
  const { completion_criteria, constraints } = contractIn(input);
  const material = [
    { label: "anchor", content: canonicalJson(anchor) },
    ...directionMaterial(directions),
    ...(brief ? [{ label: "brief", content: canonicalJson(brief) }] : []),
    ...(plan ? [{ label: "approved plan", content: planText(plan) }] : []),
    {
      label: `completion criteria, ${completion_criteria.length} in all`,
      content: numbered(completion_criteria),
    },
    { label: `constraints, ${constraints.length} in all`, content: numbered(constraints) },
    ...(manual.length > 0
      ? [{ label: "left to a person, and not yours to judge", content: manual.join("\n") }]
      : []),
    ...(observed ? evidenceMaterial(observed) : []),
    { label: REPORT_LABEL, content: canonicalJson(report) },
    ...(children.counts.total
      ? [{ label: "outcomes of its children", content: canonicalJson(children) }]
      : []),
    ...documents.map(({ ref_id, content }) => ({ label: `document ${ref_id}`, content })),
  ];
  return [
    instructions(
      (observed ? OBSERVED_RULES : CLAIMED_RULES) + (directions.length > 0 ? DIRECTION_RULES : ""),
    ),
    ...enclose(material),
    "\nThat is all the material. Now give your own answer, as asked above.\n",
  ];
}

/** The server works out the outcome: a pass needs every item answered once, and met. */
export function readValidation(reply: string, prompt: string, contract: Contract): Reading<Judgement> {
  const answer = findJsonAnswer(reply, prompt, "criteria");
  if (answer.kind === "incomplete") return answer;
  // Asking again would give a report that may have failed a second chance.
  if (answer.kind === "excess") return { kind: "clear", value: unread(answer.why, reply) };
  if (answer.kind !== "found")
    return unclear(answer.kind === "none" ? "it holds no JSON answer" : answer.why, reply);

  const fields = fieldsOf(answer.value);
  const criteria = checksIn(fields.get("criteria"), contract.completion_criteria);
  const constraints = checksIn(fields.get("constraints"), contract.constraints);
  if (!criteria || !constraints)
    return unclear("it does not answer each criterion and constraint once", reply);

  const hasDirections = materialIn(prompt).pieces.some(({ label }) => label.startsWith("direction "));
  if (!hasDirections && [...criteria, ...constraints].some(isSetAside))
    return unclear("it cites a direction that the user never gave", reply);

  const unmet = unmetIssues(criteria, constraints);
  if (unmet.length === 0 && answer.prose) return unclear("its JSON stands amid other text", reply);
  const stated = z.array(z.string()).catch([]).parse(fields.get("issues"));
  const value: Judgement = {
    outcome: unmet.length === 0 ? "passed" : "failed",
    reason:
      z.string().catch("").parse(fields.get("reason")) ||
      (unmet[0] ?? "Every criterion and constraint is met."),
    criteria,
    constraints,
    issues: stated.length > 0 ? stated : unmet,
    retry_from: LooseRetryFrom.parse(fields.get("retry_from")),
    unclear: false,
  };
  return { kind: "clear", value };
}

const LooseRetryFrom = z.string().toLowerCase().pipe(RetryFrom).nullable().catch(null);
const LooseChecks = z.array(z.object({ ...Check.shape, evidence: z.string().catch("") })).default([]);

/** In order, or null unless each of `items` is answered exactly once. */
function checksIn(answers: unknown, items: string[]): Check[] | null {
  const checks = LooseChecks.safeParse(answers).data?.sort((left, right) => left.index - right.index);
  return checks?.length === items.length && checks.every(({ index }, place) => index === place + 1)
    ? checks
    : null;
}

function unread(why: string, reply: string): Judgement {
  const reason = `The validator's reply could not be read: ${why}.`;
  const issues = [reason, `It began: ${headline(reply, 300)}`];
  return {
    outcome: "failed",
    reason,
    criteria: [],
    constraints: [],
    issues,
    retry_from: null,
    unclear: true,
  };
}

function unclear(why: string, reply: string): Reading<Judgement> {
  return { kind: "unclear", why, value: unread(why, reply) };
}
