import type { z } from "zod";
import { ERASURE_TREE } from "@/demo/content/erasure-tree";
import { PAST_WORK } from "@/demo/content/past-work";
import { everyTask } from "@/demo/content/story";
import type { Material } from "@/server/protocol/review/material";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { ValidatorReply } from "@/server/protocol/trace/records";
import type { Contract } from "@/server/protocol/work/contract";

/** What the validator says of evidence that falls short. */
const OBJECTIONS = new Map([
  ...everyTask(ERASURE_TREE).flatMap(({ checks }) =>
    checks.map(([, evidence, objection]) => [evidence, objection] as const),
  ),
  ...PAST_WORK.flatMap(({ claimed }) => (claimed ? [claimed] : [])),
]);

export function validate(pieces: Material[]): z.infer<typeof ValidatorReply> {
  const read = (name: string) => JSON.parse(pieces.find(({ label }) => label === name)?.content ?? "null");
  const contract: Contract = read("brief") ?? read("anchor");
  const report: TaskReport = read("report");

  const criteria = contract.completion_criteria.map((_, place) => {
    const given = report.evidence[place] ?? report.evidence[0];
    const shown = given && (typeof given.observed === "string" ? given.observed : JSON.stringify(given));
    const objection = shown ? OBJECTIONS.get(shown) : "The report offers no evidence.";
    return { index: place + 1, met: !objection, evidence: objection ?? shown ?? "" };
  });
  const issues = criteria.flatMap(({ met, evidence }) => (met ? [] : evidence));
  return {
    reason:
      issues.length > 0
        ? "The report claims more than its evidence shows."
        : "The evidence shows every criterion.",
    criteria,
    constraints: contract.constraints.map((_, place) => ({
      index: place + 1,
      met: true,
      evidence: "Nothing in the report or its children's breaks it.",
    })),
    issues,
    retry_from: issues.length > 0 ? "evidence" : null,
  };
}
