import type { Subject } from "@/server/protocol/command";
import type { ReviewContext } from "@/server/protocol/decision-context";
import { barOwnersOfRefused } from "@/server/protocol/run/owners";
import type { Run } from "@/server/protocol/run/state";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { RecalledWork } from "./recalled";
import type { Attempt, Submission } from "./records";
import { workOf } from "./state";

// Refused work belongs to the project, as a refused plan does: a person's refusal by its patch, a model's by its terms.

/** All work that changes nothing is alike, so nothing is held against it. */
export function subjectOf(
  run: Run,
  submission: Omit<Submission, "evidence"> | undefined,
  named?: string[] | null,
): Subject {
  if (!submission?.files) return { run, draft: undefined };
  const { patch, terms, inherits } = submission;
  return {
    run,
    draft: undefined,
    work: { patch, terms, inherits: inherits ? (named ?? workOf(run).inherits) : [] },
  };
}

/** From here on, a person signs this run too. */
export function recallWork(context: ReviewContext): RecalledWork {
  const recalled = context.given.recalled?.work ?? { person: null, model: null };
  if (recalled.person) barOwnersOfRefused(context, recalled.person.owners);
  if (recalled.person && !workOf(context.run).refused)
    context.follow({ type: "work_refusal_recalled", refusal: recalled.person.refusal });
  return recalled;
}

/** The items were another run's, so only the words come along. */
export function repeatedResult({ run_id, result }: NonNullable<RecalledWork["model"]>): ValidationResult {
  const { contract: _, ...words } = result;
  return { ...words, criteria: [], constraints: [], exchange: null, repeat_of: result.repeat_of ?? run_id };
}

type WorkRefusalChange = { effect: "make" | "lift"; by: "person" | "model"; attempt: Attempt };

/** What a command does to the project's refusals. It can concern only the last attempt. */
export function workRefusalChanges(before: Run, after: Run): WorkRefusalChange[] {
  const [was, now] = [workOf(before), workOf(after)];
  const attempt = now.attempts.at(-1);
  if (was === now || !attempt?.files) return [];
  const verdict = attempt.verdicts.at(-1);
  const isNew = verdict !== was.attempts[now.attempts.length - 1]?.verdicts.at(-1);
  const when = (holds: boolean, effect: WorkRefusalChange["effect"], by: WorkRefusalChange["by"]) =>
    holds ? [{ effect, by, attempt }] : [];
  const isRefused = now.refused !== was.refused && now.refused?.run_id === after.id;
  const isSigned = isNew && after.status === "completed";
  return [
    ...when(isRefused && (isNew || after.status === "failed"), "make", "person"),
    ...when(isNew && verdict?.outcome === "failed" && verdict.by.kind === "model", "make", "model"),
    // Only a person who was shown the refusal lifts it.
    ...when(isSigned && now.refused !== null, "lift", "person"),
    ...when(isSigned, "lift", "model"),
  ];
}
