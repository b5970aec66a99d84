import { z } from "zod";
import { type Circumstances, type DecisionContext, ReviewContext } from "./decision-context";
import type { Draft, RunOrigin } from "./run/records";
import type { Run } from "./run/state";
import { copyOf, type State } from "./state";
import type { WorkSubject } from "./work/recalled";

/** The plan or the work that a command may put before a model, or pass for one. */
export type Subject = {
  run: Pick<RunOrigin, "id" | "project_id" | "anchor"> & Pick<Run, "work">;
  draft: Draft | undefined;
  /** A model's refusal of it makes no difference to this command. */
  onlyByPeople?: true;
  work?: WorkSubject;
};

/** A rule with its input, ready to be decided. */
export type Command = { rule(context: ReviewContext): void; subject?(state: State): Subject };

/** These say where a call goes and how it waits, which no rule needs. */
type RuleInput<Schema extends z.ZodType> = Omit<z.output<Schema>, "id" | "wait" | "until">;

type Definition<Schema extends z.ZodType, Facts extends unknown[], Context> = {
  /** What a caller may send. */
  input: Schema;
  /** `facts` is whatever the server had to look up for it, such as the number of the trace. */
  rule(context: Context, input: RuleInput<Schema>, ...facts: Facts): void;
};

export function defineCommand<Schema extends z.ZodType, Facts extends unknown[]>(
  definition: Definition<Schema, Facts, DecisionContext>,
) {
  const bind = (input: RuleInput<Schema>, ...facts: Facts): Command => ({
    rule: (context) => definition.rule(context, input, ...facts),
  });
  return { ...definition, with: bind };
}

/** Only a command that names its subject is told the project's refusals of it, and so can ask for a review. */
export function defineReviewCommand<Schema extends z.ZodType, Facts extends unknown[]>(
  definition: Definition<Schema, Facts, ReviewContext> & {
    subject(state: State, input: RuleInput<Schema>, ...facts: Facts): Subject;
  },
) {
  const bind = (input: RuleInput<Schema>, ...facts: Facts): Command => ({
    rule: (context) => definition.rule(context, input, ...facts),
    subject: (state) => definition.subject(state, input, ...facts),
  });
  return { ...definition, with: bind };
}

export const currentRevision = ({ run, plan }: State): Subject => ({ run, draft: plan.revisions.at(-1) });

/** The input of a command that only the server sends, and that therefore needs no checking. */
export const fromServer = <Input>() => z.custom<Input>();

export type CommandResult = Pick<DecisionContext, "events" | "state" | "made" | "error">;

/** The events that a command causes, or a thrown `RequestError`. It reads no clock, database or random source. */
export function decide(state: State, command: Command, given: Circumstances): CommandResult {
  const context = new ReviewContext(copyOf(state), given);
  command.rule(context);
  return context;
}
