import { z } from "zod";
import type { RunView } from "@/server/features/runs/wire";
import { MOST_QUESTIONS } from "@/server/protocol/run/inputs";
import { plural } from "@/server/protocol/text";
import { BOUNDARY_RULES, callOn, jsonPiece, textPiece } from "./prompt";

/** Every field is required, as the vendors' strict modes demand. */
export const ClarifierReply = z.strictObject({
  action: z.enum(["ask", "propose"]),
  questions: z.array(z.strictObject({ text: z.string(), options: z.array(z.string()) })),
  objective: z.string(),
  completion_criteria: z.array(z.string()),
  constraints: z.array(z.string()),
});
export type ClarifierReply = z.infer<typeof ClarifierReply>;

const TASK = `You turn a person's request into an anchor: the objective, completion criteria and constraints that every later plan and result is judged against. A person confirms it, and then it never changes.

- The objective is one or two sentences in the person's own terms. Do not widen the request.
- Each completion criterion is one thing that a reader of the result can check.
- A constraint is a limit that the person stated or plainly implied. Invent none.
- Ask only where the answer would change the anchor and you cannot assume it safely. A person's time costs more than yours. Offer likely answers as \`options\`. Never ask again what was answered or skipped.`;

const DOCUMENTS_ONLY =
  "The work will be done by models that can only write documents: they have no shell, files or network. Write criteria that a document can meet.";

const SHAPE = `Answer with one JSON object and nothing else. Leave the fields of the other action empty.
{"action": "ask" or "propose", "questions": [{"text": "...", "options": ["..."]}], "objective": "...", "completion_criteria": ["..."], "constraints": ["..."]}`;

export function answersOf({ questions: rounds }: RunView) {
  const answered = rounds.flatMap(({ questions, answers }) =>
    questions.map(({ text }, index) => ({ question: text, answer: answers?.[index] ?? "(skipped)" })),
  );
  return answered.length > 0 ? [jsonPiece("answers", answered)] : [];
}

export function limitsOf({ builtin, scope }: RunView): string[] {
  return builtin === "all" && scope !== "plan" ? [DOCUMENTS_ONLY] : [];
}

export function clarifierPrompt(run: RunView, roundsLeft: number, fault: string | null): string {
  const allowance =
    roundsLeft > 0
      ? `You have ${plural(roundsLeft, "round")} left of at most ${MOST_QUESTIONS} questions.`
      : "You may ask nothing more. Propose the anchor.";
  const words = [TASK, ...limitsOf(run), allowance, SHAPE, BOUNDARY_RULES].join("\n\n");
  return callOn("clarifier", run.root_trace_id, words, [
    ...textPiece("request", run.request),
    ...answersOf(run),
    ...textPiece("why your last reply was unusable", fault),
  ]);
}
