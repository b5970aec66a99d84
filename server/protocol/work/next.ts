import type { Run } from "@/server/protocol/run/state";
import { workOf } from "./state";
import { AFTER_A_FAILURE } from "./wording";

/** One sentence for the agent of a run that is built in a checkout, once it may build. */
export function nextForWork(run: Run): string {
  const { claim, attempts } = workOf(run);
  if (run.status === "completed") return "Nothing is left to do: the work is signed.";
  if (run.tree.root_waits_on === "person")
    return "Wait: the work is not signed yet, and a person has been asked.";
  if (run.tree.root_waits_on === "model") return "Wait: the work is being validated.";
  if (claim) {
    return "Wait while `countersign work` collects the evidence, or else end your turn or run `countersign finish`: your report is kept as a claim.";
  }
  return attempts.length > 0
    ? `Deal with the feedback, then finish again. ${AFTER_A_FAILURE}`
    : "Do the work, then finish: it is judged on the change in the checkout, and on the checks.";
}
