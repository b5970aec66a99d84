import { ERASURE } from "@/demo/content/erasure-plan";
import { PRICES } from "@/demo/content/prices";
import { SIGNING_KEY } from "@/demo/content/signing-key";
import type { ClarifierReply } from "@/server/features/agents/prompts/clarifier";
import type { PlannerReply } from "@/server/features/agents/prompts/planner";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import type { Finding } from "@/server/protocol/run/records";
import { headline } from "@/server/protocol/text";
import { HABITS } from "./reviewer";

type MaterialByName = Map<string, string>;
type OpenFinding = Pick<Finding, "id" | "title">;

const ANSWERS = "## Answers to review";

export function clarify(material: MaterialByName): ClarifierReply {
  const blank = { questions: [], objective: "", completion_criteria: [], constraints: [] };
  const answers: { answer: string }[] | null = JSON.parse(material.get("answers") ?? "null");
  if (!answers) {
    const questions = [
      {
        text: "Who will read the result?",
        options: ["The engineers who will build it", "A manager who must decide"],
      },
      { text: "What must stay as it is?", options: ["What customers see", "The budget", "The release date"] },
    ];
    return { ...blank, action: "ask", questions };
  }
  const [reader, fixed] = answers.map(({ answer }) => (answer === "(skipped)" ? null : answer));
  return {
    ...blank,
    action: "propose",
    objective: headline(material.get("request") ?? "", 300) || "Carry out the request.",
    completion_criteria: ["One document sets out the present state, the options and a recommendation."],
    constraints: [reader && `Written for: ${reader}`, fixed && `Stays as it is: ${fixed}`].filter(
      (one) => typeof one === "string",
    ),
  };
}

/** It lacks a way back, so that a visitor's own run also shows a refusal and a revision. */
const firstPlan = ({ objective }: RootTaskAnchor) => `# ${headline(objective)}

The demo's planner is a script, and writes this same plan for any request.

## Phases

1. **Describe the present state.** Delivers a short account of how things work today.
2. **Weigh the options.** Delivers the smallest change and the thorough one, side by side. Runs beside phase 1.
3. **Recommend one.** Delivers the final document, which is checked against each completion criterion.
`;

/** The plan with an answer to each open finding. It always differs from the one before. */
export function answerFindings(plan: string, open: OpenFinding[]): string {
  const answers = open.map(({ id, title }) => {
    const answer = HABITS.find((habit) => habit.title === title)?.answer;
    return `- **${id}, “${title}”** ${answer ?? "Agreed. The work will follow this."}`;
  });
  const added = answers.length > 0 ? answers.join("\n") : "- Sent again for review, as asked.";
  return `${plan.trimEnd()}\n${plan.includes(ANSWERS) ? "" : `\n${ANSWERS}\n\nAdded by the demo's scripted agent.\n\n`}${added}\n`;
}

export function plan(material: MaterialByName): PlannerReply {
  const anchor: RootTaskAnchor = JSON.parse(material.get("anchor") ?? "");
  const open: OpenFinding[] = JSON.parse(material.get("open findings") ?? "[]");
  const last = material.get("last plan");
  const story = [PRICES, SIGNING_KEY, ERASURE].find((one) => one.anchor.objective === anchor.objective);
  const place = story?.rounds.findIndex((round) => round.plan === last) ?? -1;
  const scripted = !last || place >= 0 ? story?.rounds[place + 1] : undefined;
  const base = (place >= 0 && story?.compromise) || last;

  const answers = open.map(({ id }) => {
    const rebuttal = scripted?.rebuttals?.find((one) => one.id === id);
    return rebuttal
      ? { id, answer: "rebutted" as const, note: rebuttal.text }
      : { id, answer: "revised" as const, note: "" };
  });
  const text = scripted?.plan ?? (base ? answerFindings(base, open) : firstPlan(anchor));
  return { action: "submit", plan: text, answers, reason: "" };
}
