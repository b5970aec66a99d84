import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { Id, Note, RootTaskAnchor, Wait } from "@/server/protocol/fields";
import { badField, RequestError, refuse } from "@/server/protocol/request-error";
import { withinDocumentLimit } from "@/server/protocol/size";
import { plural } from "@/server/protocol/text";
import { requireActive, requirePerson } from "./guards";
import { MOST_QUESTIONS, Question } from "./inputs";
import type { BodyRef, PersonReason } from "./records";
import { isClarifying, type Run, UNCLARIFIED } from "./state";

const MOST_ROUNDS = 2;

export function roundsLeft({ clarification = UNCLARIFIED }: Run): number {
  return MOST_ROUNDS - clarification.rounds.length;
}

function unanswered({ clarification = UNCLARIFIED }: Run) {
  return clarification.rounds.find(({ answers }) => answers === null);
}

/** Asks a person for whatever the request needs of one now. It needs nothing while it is a clarifier's turn. */
export function askForAnchor(context: DecisionContext): void {
  const ask = (reason: PersonReason, detail: string) =>
    context.follow({ type: "person_requested", reason, detail });
  const { rounds, finished, proposal } = context.run.clarification ?? UNCLARIFIED;
  const open = unanswered(context.run);
  if (open) {
    ask("questions_asked", `The clarifier has ${plural(open.count, "question")} about the request.`);
  } else if (proposal) {
    ask(
      "anchor_proposed",
      "The clarifier has proposed a goal. Nothing is planned until a person confirms it.",
    );
  } else if (finished || (!context.run.builtin && rounds.length === 0)) {
    ask("anchor_needed", "The request needs a goal and completion criteria before anyone plans it.");
  }
}

function requireNoAnchor(run: Run): void {
  requireActive(run);
  if (!isClarifying(run))
    refuse("The anchor is set once, at the start. Start a new run for a different goal.");
}

function requireClarifiersTurn(run: Run): void {
  requireNoAnchor(run);
  if (unanswered(run)) refuse("Questions are waiting for a person. Wait for the answers.");
  if (run.clarification?.finished) refuse("The anchor is with a person now. Wait until they confirm it.");
}

export const askQuestions = defineCommand({
  input: z.strictObject({
    id: Id,
    questions: z.array(Question).min(1).max(MOST_QUESTIONS),
    wait: Wait,
  }),
  rule(context, { questions }) {
    requireClarifiersTurn(context.run);
    const left = roundsLeft(context.run);
    if (left === 0) refuse(`All ${MOST_ROUNDS} rounds of questions are spent. Propose an anchor.`);
    const round = MOST_ROUNDS - left + 1;
    context.emit({
      type: "questions_asked",
      round,
      questions: context.given.keep(questions),
      count: questions.length,
    });
    askForAnchor(context);
  },
});

export const answerQuestions = defineCommand({
  input: z.strictObject({
    id: Id,
    round: z.int().describe("The round of questions that you read, from 1."),
    answers: z
      .array(Note.nullable())
      .max(MOST_QUESTIONS)
      .describe("One for each question, in order. Null leaves it to the clarifier."),
  }),
  rule(context, { round, answers }) {
    requirePerson(context);
    requireNoAnchor(context.run);
    const asked = context.run.clarification?.rounds[round - 1];
    if (!asked) refuse(`There is no round ${round} of questions. Read the run again.`);
    if (asked.by) throw new RequestError("stale", `${asked.by.name} has answered these questions already.`);
    if (answers.length !== asked.count)
      throw badField(["answers"], `Give ${plural(asked.count, "answer")}, with null for any that you skip.`);
    context.emit({ type: "questions_answered", round, answers: context.given.keep(answers) });
  },
});

function keepAnchor({ given }: DecisionContext, anchor: RootTaskAnchor): BodyRef {
  return given.keep(withinDocumentLimit(anchor, "The anchor", ["anchor"]));
}

export const proposeAnchor = defineCommand({
  input: z.strictObject({
    id: Id,
    anchor: RootTaskAnchor.nullable().describe("Null leaves the writing to a person."),
    wait: Wait,
  }),
  rule(context, input) {
    const anchor = input.anchor && keepAnchor(context, input.anchor);
    requireClarifiersTurn(context.run);
    context.emit({ type: "anchor_proposed", anchor });
    askForAnchor(context);
  },
});

/** A person need not wait for the clarifier, nor answer it. */
export const confirmAnchor = defineCommand({
  input: z.strictObject({ id: Id, anchor: RootTaskAnchor }),
  rule(context, input) {
    const anchor = keepAnchor(context, input.anchor);
    requirePerson(context);
    requireNoAnchor(context.run);
    context.emit({ type: "anchor_confirmed", anchor });
  },
});
