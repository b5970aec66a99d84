import type { RootTaskAnchor } from "@/server/protocol/fields";
import { contains } from "@/server/protocol/find-text";
import { LIMITS } from "@/server/protocol/limits";
import { fieldsOf, findJsonAnswer } from "@/server/protocol/review/json-answer";
import { directionMaterial, enclose, MATERIAL_RULES, materialIn } from "@/server/protocol/review/material";
import type { Reading } from "@/server/protocol/review/reply";
import type { Finding } from "@/server/protocol/run/records";
import { type Plan, planAsText } from "@/server/protocol/text";
import { type Checklist, ChecklistItem } from "./records";

const INSTRUCTIONS = `You are writing a checklist for work that another agent is about to do. A validator will hold the finished work to it, seeing only the change, the results of the listed checks and the agent's report.

- Take items only from the request, the user's directions, the approved plan and the open findings. Add no wish of your own. A later direction outranks what came before it. Leave out what the user asked for earlier and this plan is not about.
- A "criterion" is something that must have been done. A "constraint" is something that must not have happened, such as a file that must stay as it is.
- "manual" is what neither the change nor the checks can show, such as a deployment or how a screen looks. It is left to a person.
- Each "text" is one short sentence that can be answered yes or no. "quote" is the words that it comes from, copied exactly from one piece of the material. An item without them is dropped.
- Write few items, and at most ${LIMITS.checklistItems}. These three stand already: the request is met as planned, nothing else is changed, and no test is weakened.

Answer with one JSON object and nothing else:
{"items": [{"kind": "criterion" or "constraint" or "manual", "text": string, "quote": string}]}

${MATERIAL_RULES}`;

const CHECKS_LABEL = "checks that will be run";
const NO_CHECKOUT = "None, and no change is collected. The agent's report and documents must show the work.";
const LONGEST_ITEM = 1000;

export function checklistPrompt(input: {
  anchor: RootTaskAnchor;
  directions: string[];
  plan: Plan;
  /** Those left open by the approval. */
  findings: Finding[];
  /** Null where the work is judged on its report alone. */
  checks: string[] | null;
}): string[] {
  const { anchor, directions, plan, findings, checks } = input;
  const request = [anchor.objective, ...anchor.completion_criteria, ...anchor.constraints];
  const material = [
    { label: "request", content: request.join("\n\n") },
    ...directionMaterial(directions),
    { label: "approved plan", content: planAsText(plan) },
    ...findings.map(({ id, title, detail }) => ({
      label: `open finding ${id}`,
      content: `${title}\n${detail}`,
    })),
    { label: CHECKS_LABEL, content: checks ? checks.join("\n") || "None." : NO_CHECKOUT },
  ];
  return [INSTRUCTIONS, ...enclose(material), "\nThat is all the material. Now write the checklist.\n"];
}

export const noChecklist = (fault: string): Checklist => ({ items: [], dropped: 0, fault });

/** Models drop Markdown's marks, and wrap lines anew, when they quote. */
const plain = (text: string) => text.replace(/[*`]/g, "").replace(/\s+/g, " ").trim();

/** An unusable reply is not asked for again: the standing items apply. */
export function readChecklist(reply: string, prompt: string): Reading<Checklist> {
  const answer = findJsonAnswer(reply, prompt, "items");
  if (answer.kind === "incomplete") return answer;
  const written = answer.kind === "found" && fieldsOf(answer.value).get("items");
  if (!Array.isArray(written))
    return { kind: "clear", value: noChecklist("The model's reply held no list of items.") };

  const sources = materialIn(prompt).pieces.filter(({ label }) => label !== CHECKS_LABEL);
  const source = sources.map(({ content }) => plain(content)).join("\n");
  const isSound = ({ text, quote }: ChecklistItem) =>
    [text, quote].every((words) => /[\p{L}\p{N}]/u.test(words)) &&
    text.length <= LONGEST_ITEM &&
    contains(source, plain(quote));
  const items = written
    .slice(0, LIMITS.findingsInReply)
    .flatMap((item) => ChecklistItem.strip().safeParse(item).data ?? [])
    .filter(isSound)
    .slice(0, LIMITS.checklistItems)
    .map((item) => ({ ...item, text: item.text.replace(/\s+/g, " ").trim() }));
  return { kind: "clear", value: { items, dropped: written.length - items.length, fault: null } };
}
