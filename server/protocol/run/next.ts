import type { State } from "@/server/protocol/state";
import { nextForWork } from "@/server/protocol/work/next";
import { isObserved } from "@/server/protocol/work/state";
import { roundsLeft } from "./clarify";
import { isClarifying, isRefused, openFindings, type PlanHistory, type Run } from "./state";

/** One sentence that tells the run's agent what to do now. */
export function nextForRun({ run, plan }: State): string {
  if (run.imported) return "Do nothing: this is an imported record, and it approves nothing.";
  if (run.status === "failed") return "Stop: a person rejected this run, so do not carry out its plan.";
  if (run.status === "stopped") return "Stop: this run was stopped, so do not carry out its plan.";
  if (run.parked)
    return `Wait: the run is parked (${run.parked.reason}) until a person decides; nothing is approved by waiting.`;
  if (run.attention) return "Wait: it is not approved yet, and a person has been asked.";
  if (isClarifying(run))
    return `Propose an anchor for the request${roundsLeft(run) > 0 ? ", or first ask what you must know" : ""}.`;
  if (run.phase === "review")
    return `Wait: revision ${run.revision} is not approved yet, and the reviewer is reading it.`;
  if (run.phase === "plan") return nextInPlan(run, plan);

  const edited =
    plan.revisions.at(-1)?.by.kind === "person" ? " as a person wrote it, in `approved_plan`" : "";
  if (run.scope === "plan") return `Go ahead with revision ${run.revision}${edited}, and with no other text.`;
  if (isObserved(run)) return nextForWork(run);
  if (run.status === "completed") return "Nothing is left to do: the result passed validation.";
  if (run.tree.root_waits_on !== "agent") return "Wait: the root's report is being validated.";
  const work = run.approval ? `Build revision ${run.revision}${edited}` : "Do the work";
  return `${work}: delegate from the root trace, or report on it when done.`;
}

function nextInPlan(run: Run, plan: PlanHistory): string {
  if (run.revision === 0) return "Write a plan for the anchor and submit it.";
  if (!isRefused(plan.revisions.at(-1))) return "Submit a changed plan, and wait for its verdict.";
  const ids = openFindings(plan).map(({ id }) => id);
  const target = ids.length > 0 ? `answers ${ids.join(", ")}` : "answers the refusal";
  return `Submit a changed plan that ${target}, with a rebuttal where you disagree; if you would change nothing, escalate with a reason.`;
}
