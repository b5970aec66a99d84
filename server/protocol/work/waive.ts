import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { Id, Note, Text } from "@/server/protocol/fields";
import { refuse } from "@/server/protocol/request-error";
import { endedMessage, requirePerson } from "@/server/protocol/run/guards";
import { requireSigner } from "@/server/protocol/run/own-work";
import type { Run } from "@/server/protocol/run/state";
import { hasEnded } from "@/server/protocol/run/state";
import type { Contract } from "./contract";
import { STANDING_CRITERIA, withoutWaived } from "./contract";
import { CheckCommand } from "./evidence";
import { requireLastAttempt, workOf } from "./state";
import { checksToPass } from "./terms";

/** For this run alone, from its next attempt on. */
export const waiveCheck = defineCommand({
  input: z.strictObject({
    id: Id,
    command: CheckCommand,
    reason: Note,
    attempt: z
      .int()
      .nullish()
      .describe("The last attempt that you read. If there is a later one, the call is refused."),
  }),
  rule(context, { command, reason, attempt }) {
    requireWaivable(context, attempt);
    if (!checksToPass(workOf(context.run)).includes(command))
      refuse("This run has no such check, or it is waived already. Use a command from its `checks`.");
    context.emit({ type: "check_waived", command, reason });
  },
});

function requireWaivable(context: DecisionContext, attempt: number | null | undefined): void {
  requirePerson(context);
  if (hasEnded(context.run)) refuse(endedMessage(context.run));
  requireSigner(context);
  if (typeof attempt === "number") requireLastAttempt(context.run, attempt);
}

/** Why this item of the run's contract may not be waived, if it may not. */
export function whyNotWaivable(run: Run, contract: Contract, text: string): string | undefined {
  const last = workOf(run).attempts.at(-1);
  if (!last) return "Nothing has been judged yet, so there is nothing to waive.";
  const { completion_criteria, constraints } = withoutWaived(run, contract);
  if (!completion_criteria.includes(text) && !constraints.includes(text))
    return "This run has no such item, or it is waived already. Use a text from its `contract`.";
  if (text === contract.completion_criteria[0] || STANDING_CRITERIA.includes(text))
    return "Without this item the validator would have nothing to hold the work to. Sign the work yourself instead.";
}

export const waiveItem = defineCommand({
  input: z.strictObject({
    id: Id,
    attempt: z.int().describe("The attempt that you read."),
    text: Text.describe("The item, as the run's `contract` has it."),
    reason: Note,
  }),
  rule(context, { attempt, text, reason }, { contract }: { contract: Contract }) {
    requireWaivable(context, null);
    const refusal = whyNotWaivable(context.run, contract, text);
    if (refusal) refuse(refusal);
    const { change } = requireLastAttempt(context.run, attempt);
    const kind = contract.constraints.includes(text) ? "constraint" : "criterion";
    context.emit({ type: "item_waived", kind, text, reason, attempt, change });
  },
});
