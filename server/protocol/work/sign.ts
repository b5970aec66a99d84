import type { DecisionContext } from "@/server/protocol/decision-context";
import { ROOT } from "@/server/protocol/ids";
import type { Attempt } from "./records";
import { workOf } from "./state";

function whyPersonSigns({ run, given }: DecisionContext, { person_signs }: Attempt): string | undefined {
  const passed = "The validator passed the work";
  if (workOf(run).refused) return `${passed}, and a person has refused this work before.`;
  if (person_signs) return `${passed}, but a person must sign too. ${person_signs}`;
  if (given.settings.policy !== "model") return `${passed}, and this project also asks for a person.`;
}

/** The one place where a root's pass completes a run. Observed work is signed, by a person too where one must. */
export function completeRun(context: DecisionContext): void {
  const attempt = workOf(context.run).attempts.at(-1);
  const signer = attempt?.verdicts.at(-1)?.by;
  const detail = attempt && signer?.kind !== "person" && whyPersonSigns(context, attempt);
  if (detail) {
    context.follow({ type: "trace_flagged", trace: ROOT, reason: "signature_needed", detail, child: null });
    return;
  }
  if (attempt) context.emit({ type: "work_signed", attempt: attempt.attempt }, signer);
  context.follow({ type: "run_ended", status: "completed", reason: null });
}
