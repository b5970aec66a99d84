import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import { Id, Note } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import { refuse } from "@/server/protocol/request-error";
import { requirePerson } from "@/server/protocol/run/guards";
import type { Run } from "@/server/protocol/run/state";
import { emitValidation } from "@/server/protocol/trace/validate";
import type { OnChange } from "./comments";
import { CommentsField, commentedResult, quoteComments } from "./comments";
import { sendBack } from "./decide-work";
import { requireLastAttempt, workOf } from "./state";

export const isSigned = (run: Run) => run.status === "completed" && workOf(run).attempts.length > 0;

/** The run opens again, as if the person had sent that attempt back. So the change stands refused in the project. */
export const revokeSignature = defineCommand({
  input: z.strictObject({
    id: Id,
    attempt: z.int().describe("The signed attempt."),
    reason: Note,
    comments: CommentsField,
  }),
  rule(context, { attempt, reason, comments }, { evidence }: OnChange) {
    requirePerson(context);
    if (!isSigned(context.run)) refuse("This run has no signature on code, or it is revoked already.");
    requireLastAttempt(context.run, attempt);
    const result = commentedResult(
      "failed",
      reason,
      quoteComments(comments ?? [], evidence),
      context.given.actor,
    );
    context.emit({ type: "signature_revoked", attempt });
    emitValidation(context, ROOT, result, true);
    sendBack(context);
  },
});
