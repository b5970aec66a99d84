import type { DecisionContext } from "@/server/protocol/decision-context";
import { ROOT } from "@/server/protocol/ids";
import { workOf } from "./state";

/** The one place where a root's pass completes a run. Observed work is signed, by a person too where one must. */
export function completeRun(context: DecisionContext): void {
  const { attempts, refused } = workOf(context.run);
  const attempt = attempts.at(-1);
  const signer = attempt?.verdicts.at(-1)?.by;
  if (attempt && signer?.kind !== "person" && (refused || context.given.settings.policy !== "model")) {
    const why = refused ? "a person has refused this work before" : "this project also asks for a person";
    const detail = `The validator passed the work, and ${why}.`;
    context.follow({ type: "trace_flagged", trace: ROOT, reason: "signature_needed", detail, child: null });
    return;
  }
  if (attempt) context.emit({ type: "work_signed", attempt: attempt.attempt }, signer);
  context.follow({ type: "run_ended", status: "completed", reason: null });
}
