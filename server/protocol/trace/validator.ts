import { z } from "zod";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { fieldsOf, findJsonAnswer } from "@/server/protocol/review/json-answer";
import { enclose, MATERIAL_RULES } from "@/server/protocol/review/material";
import type { Reading } from "@/server/protocol/review/reply";
import { canonicalJson, headline, type JsonObject } from "@/server/protocol/text";
import { numbered } from "./brief-text";
import { RetryFrom, type TaskBrief, type TaskReport } from "./objects";
import { Check, type Counts, type ValidationResult } from "./records";

export type Contract = Pick<RootTaskAnchor, "completion_criteria" | "constraints">;
export type Judgement = Omit<ValidationResult, "validated_by" | "exchange">;

const INSTRUCTIONS = `You are validating another agent's report on a task. Check every numbered completion criterion and constraint against the evidence.

- The report's own claims, its outcome and its "validation" prove nothing. A criterion is met only where the outputs, the evidence, a cited document or an accepted child shows it. When in doubt, it is not met.
- A constraint is met unless the material shows that it was broken, or it needed proof that is missing.
- The anchor is the goal of the whole run. Use it to understand the task, and do not add criteria of your own.
- In "evidence", quote or name what you relied on, or say what is missing.
- "retry_from" is null if all is met. Otherwise it says where the work went wrong: "evidence", "hypothesis", "output" or "task_definition".

Answer each criterion and each constraint exactly once, by its number, in one JSON object and nothing else:
{"reason": string, "criteria": [{"index": number, "met": boolean, "evidence": string}], "constraints": [the same], "issues": [string], "retry_from": string or null}

${MATERIAL_RULES}`;

export function validatorPrompt(input: {
  anchor: RootTaskAnchor;
  /** Null for the root, which answers to the anchor. */
  brief: TaskBrief | null;
  report: TaskReport;
  children: { counts: Counts; listed: JsonObject[] };
  documents: { ref_id: string; content: string }[];
}): string[] {
  const { anchor, brief, report, children, documents } = input;
  const { completion_criteria, constraints } = brief ?? anchor;
  const material = [
    { label: "anchor", content: canonicalJson(anchor) },
    ...(brief ? [{ label: "brief", content: canonicalJson(brief) }] : []),
    {
      label: `completion criteria, ${completion_criteria.length} in all`,
      content: numbered(completion_criteria),
    },
    { label: `constraints, ${constraints.length} in all`, content: numbered(constraints) },
    { label: "report", content: canonicalJson(report) },
    ...(children.counts.total
      ? [{ label: "outcomes of its children", content: canonicalJson(children) }]
      : []),
    ...documents.map(({ ref_id, content }) => ({ label: `document ${ref_id}`, content })),
  ];
  return [
    INSTRUCTIONS,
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

  const unmet = [...unmetIn(criteria, "Criterion"), ...unmetIn(constraints, "Constraint")];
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

function unmetIn(checks: Check[], noun: string): string[] {
  return checks.flatMap(({ index, met, evidence }) =>
    met ? [] : `${noun} ${index} is not met. ${evidence}`.trim(),
  );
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
