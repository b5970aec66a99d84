import type { z } from "zod";
import { ERASURE_TREE } from "@/demo/content/erasure-tree";
import { PAST_WORK } from "@/demo/content/past-work";
import { everyTask } from "@/demo/content/story";
import type { Material } from "@/server/protocol/review/material";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { ValidatorReply } from "@/server/protocol/trace/records";
import { REPORT_LABEL } from "@/server/protocol/trace/validator";

/** What the validator says of evidence that falls short. */
const OBJECTIONS = new Map([
  ...everyTask(ERASURE_TREE).flatMap(({ checks }) =>
    checks.map(([, evidence, objection]) => [evidence, objection] as const),
  ),
  ...PAST_WORK.flatMap(({ claimed }) => (claimed ? [claimed] : [])),
]);

export function validate(pieces: Material[]): z.infer<typeof ValidatorReply> {
  const read = (name: string) => JSON.parse(pieces.find(({ label }) => label === name)?.content ?? "null");
  const items = (name: string) =>
    Array.from({
      length: Number(pieces.find(({ label }) => label.startsWith(name))?.label.match(/\d+/)?.[0]),
    });
  const report: TaskReport = read(REPORT_LABEL);

  const criteria = items("completion criteria").map((_, place) => {
    const given = report.evidence[place] ?? report.evidence[0];
    const observed = typeof given === "string" ? given : given?.observed;
    const shown = typeof observed === "string" ? observed : JSON.stringify(given);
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
    constraints: items("constraints").map((_, place) => ({
      index: place + 1,
      met: true,
      evidence: "Nothing in the report or its children's breaks it.",
    })),
    issues,
    retry_from: issues.length > 0 ? "evidence" : null,
  };
}
