import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import { Note } from "@/server/protocol/fields";
import { badField, RequestError, refuse } from "@/server/protocol/request-error";
import { requirePerson } from "@/server/protocol/run/guards";
import { requireSigner } from "@/server/protocol/run/own-work";
import type { OnChange } from "@/server/protocol/work/comments";
import { CommentsField, commentedResult, quoteComments } from "@/server/protocol/work/comments";
import { decideWork } from "@/server/protocol/work/decide-work";
import { SEE_COMMENTS } from "@/server/protocol/work/place";
import { isObserved } from "@/server/protocol/work/state";
import { accepts } from "./decisions";
import { refuseInState, requireAttempt, requireBuilding } from "./guards";
import { GetTraceInput, type OnTrace } from "./inputs";
import { Ruling } from "./objects";
import { ValidationOutcome } from "./records";
import { applyRuling } from "./review";
import { parentOf, standingOutcome, traceAt } from "./state";
import { settleValidation } from "./validate";

/** A person validates or overrules, and may review in the same step. */
export const validateReport = defineCommand({
  input: GetTraceInput.extend({
    attempt: z.int(),
    outcome: ValidationOutcome,
    reason: Note.nullish().describe(
      "Needed, except to sign observed work that the validator has passed, or to fail a change with comments.",
    ),
    comments: CommentsField,
    seen: z
      .enum(["none", ...ValidationOutcome.options])
      .nullish()
      .describe("The validation that you read. If another stands by now, the call is refused."),
    review: Ruling.nullish().describe("Reviews the report in the same step."),
  }),
  rule(context, input, { trace: number, evidence }: OnTrace & OnChange) {
    const { attempt, outcome, review, seen } = input;
    requirePerson(context);
    requireBuilding(context);
    const trace = traceAt(context.state, number);
    const standing = standingOutcome(trace.report) ?? "none";
    if (seen && seen !== standing) {
      throw new RequestError(
        "stale",
        `The report has ${standing} a validation that you have not seen. Read that before you overrule it.`,
      );
    }
    const parent = parentOf(trace);
    if (parent === null && review) refuse("The root has no parent to review it. Send the validation alone.");
    if (input.comments?.length && outcome === "passed" && review && !accepts(review.decision))
      throw badField(
        ["outcome"],
        "The agent is told of comments as the issues of a failure. Send `failed` with this review.",
      );
    const comments = quoteComments(input.comments ?? [], evidence);
    const reason = input.reason ?? (outcome === "failed" && comments.length > 0 ? SEE_COMMENTS : null);
    if (parent === null && isObserved(context.run))
      return decideWork(context, { attempt, outcome, reason, comments });

    if (trace.status !== "validating" && trace.status !== "awaiting_review")
      refuseInState(context, trace, "be validated");
    requireAttempt(trace, attempt);
    if (outcome === "passed") requireSigner(context);
    if (!reason) throw badField(["reason"], "A validation needs a reason.");
    if (parent === null && trace.status === "awaiting_review" && outcome === "failed")
      refuse("This result has failed already. Pass it, or resume or reject the run.");

    settleValidation(context, number, commentedResult(outcome, reason, comments, context.given.actor));
    if (parent !== null && review) applyRuling(context, parent, number, attempt, review);
  },
});
