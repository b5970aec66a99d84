import { badField, Refusal } from "@/server/protocol/refusal";
import { plural } from "@/server/protocol/text";
import { refuse, type Turn } from "@/server/protocol/turn";
import type { Question } from "@/server/protocol/wire/run-inputs";
import { requireActive, requirePerson } from "./guards";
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
export function askForAnchor(turn: Turn): void {
  const ask = (reason: PersonReason, detail: string) =>
    turn.follow({ type: "person_requested", reason, detail });
  const { rounds, finished, proposal } = turn.run.clarification ?? UNCLARIFIED;
  const open = unanswered(turn.run);
  if (open) {
    ask("questions_asked", `The clarifier has ${plural(open.count, "question")} about the request.`);
  } else if (proposal) {
    ask(
      "anchor_proposed",
      "The clarifier has proposed a goal. Nothing is planned until a person confirms it.",
    );
  } else if (finished || (!turn.run.builtin && rounds.length === 0)) {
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

export function askQuestions(turn: Turn, { questions }: { questions: Question[] }): void {
  requireClarifiersTurn(turn.run);
  const left = roundsLeft(turn.run);
  if (left === 0) refuse(`All ${MOST_ROUNDS} rounds of questions are spent. Propose an anchor.`);
  const round = MOST_ROUNDS - left + 1;
  turn.emit({
    type: "questions_asked",
    round,
    questions: turn.given.keep(questions),
    count: questions.length,
  });
  askForAnchor(turn);
}

export function answerQuestions(
  turn: Turn,
  { round, answers }: { round: number; answers: (string | null)[] },
): void {
  requirePerson(turn);
  requireNoAnchor(turn.run);
  const asked = turn.run.clarification?.rounds[round - 1];
  if (!asked) refuse(`There is no round ${round} of questions. Read the run again.`);
  if (asked.by) throw new Refusal("stale", `${asked.by.name} has answered these questions already.`);
  if (answers.length !== asked.count)
    throw badField(["answers"], `Give ${plural(asked.count, "answer")}, with null for any that you skip.`);
  turn.emit({ type: "questions_answered", round, answers: turn.given.keep(answers) });
}

export function proposeAnchor(turn: Turn, { anchor }: { anchor: BodyRef | null }): void {
  requireClarifiersTurn(turn.run);
  turn.emit({ type: "anchor_proposed", anchor });
  askForAnchor(turn);
}

/** A person need not wait for the clarifier, nor answer it. */
export function confirmAnchor(turn: Turn, { anchor }: { anchor: BodyRef }): void {
  requirePerson(turn);
  requireNoAnchor(turn.run);
  turn.emit({ type: "anchor_confirmed", anchor });
}
