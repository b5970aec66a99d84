import { z } from "zod";
import { hasEnded, type Run, waitingOn } from "@/server/protocol/run/state";
import type { Attempt, WorkRefusal } from "./records";
import { workOf } from "./state";

export const Standing = z
  .enum(["signed", "untrusted", "revoked", "refused", "failed", "waiting", "unsigned"])
  .describe(
    "Only `signed` covers code. `untrusted`: signed, on evidence that the project does not take. " +
      "`refused` is by a person, and `failed` by a validator. `waiting`: for a verdict, or for a person.",
  );
export type Standing = z.infer<typeof Standing>;

/** What the project knows of an attempt, beyond its run. */
export type ProjectFacts = {
  /** False where the project requires a trusted key, and another collected the evidence. */
  trusted: boolean;
  /** A person's refusal of the same change, in any run. */
  objection: WorkRefusal | null;
};

/** What an attempt counts for now. `reason` says why it covers nothing. */
export function standingOf(run: Run, attempt: Attempt, { trusted, objection }: ProjectFacts) {
  const { attempts, refused, revocations } = workOf(run);
  const verdict = attempt.verdicts.at(-1);
  const isLast = attempt.attempt === attempts.at(-1)?.attempt;
  const is = (
    standing: Standing,
    reason: string | null,
    { created_at }: { created_at: string } = verdict ?? attempt,
  ) => ({
    standing,
    reason,
    decided_at: created_at,
  });
  if (run.imported) return is("unsigned", "The run is an imported copy.");
  if (isLast && run.status === "completed") {
    // A person's later signature outranks an objection. A model's never does.
    const overruledUntil = verdict?.by.kind === "person" ? verdict.created_at : "";
    if (objection && objection.created_at > overruledUntil)
      return is(
        "refused",
        `${objection.by.name} has refused this work in run ${objection.run_id}.`,
        objection,
      );
    if (trusted) return is("signed", null);
    const key = attempt.collected_by.name;
    return is("untrusted", `The project takes evidence only from trusted keys, and “${key}” is not one.`);
  }

  const revocation = revocations.findLast((each) => each.attempt === attempt.attempt);
  if (revocation) return is("revoked", `${revocation.by.name} revoked the signature.`);
  const failedBy = verdict?.outcome === "failed" ? verdict.by : undefined;
  if (failedBy?.kind === "person") return is("refused", `${failedBy.name} sent it back.`);
  if (isLast && !hasEnded(run) && waitingOn(run) !== "agent")
    return is(
      "waiting",
      waitingOn(run) === "person" ? "It waits for a person." : "It waits for its verdict.",
    );
  if (refused && run.status !== "completed")
    return is("refused", `${refused.by.name} refused the work.`, refused);
  if (failedBy?.kind === "model") return is("failed", "The validator sent it back.");
  return is("unsigned", attempt.failed_checks ? "A check failed." : "It was never signed.");
}
