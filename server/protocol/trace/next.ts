import { ROOT } from "@/server/protocol/ids";
import { nextForRun } from "@/server/protocol/run/next";
import { hasEnded, waitingOn } from "@/server/protocol/run/state";
import type { ProjectSettings } from "@/server/protocol/settings";
import type { State } from "@/server/protocol/state";
import { plural } from "@/server/protocol/text";
import { isOpen, openCount, type Trace } from "./state";

export type WaitsOn = "person" | "model" | "parent" | "agent";

/** Who this trace itself is waiting for. Null once it is closed, or while only its children have moves. */
export function waitsOn(trace: Trace): WaitsOn | null {
  if (trace.attention) return "person";
  if (trace.status === "validating") return "model";
  if (trace.status === "awaiting_review" && trace.number === ROOT) return "person";
  if (trace.status === "awaiting_review" || trace.owed) return "parent";
  const hasOwnMove =
    trace.replans.some(({ ready }) => ready) || openCount(trace.children) + (trace.children.owed ?? 0) === 0;
  return trace.status === "running" && hasOwnMove ? "agent" : null;
}

function reviewsForAgent({ children, path }: Trace, settings: ProjectSettings): number {
  return path.length < settings.person_review_depth ? 0 : (children.awaiting_review ?? 0);
}

function actionCount({ children, replans }: Trace): number {
  return (children.owed ?? 0) + (replans.some(({ ready }) => ready) ? 1 : 0);
}

function wasStopped({ status, attempt, stopped_attempt }: Trace): boolean {
  return status === "awaiting_review" && stopped_attempt === attempt;
}

/** Whether a `wait` on the trace is over. An orchestrator also acts as its parent, so a pending review is its turn. */
export function isAgentsTurn(
  state: State,
  trace: Trace,
  settings: ProjectSettings,
  orchestrator: boolean,
): boolean {
  const { run } = state;
  if (hasEnded(run) || !(isOpen(trace) || trace.status === "revision_requested")) return true;
  if (run.parked) return false;
  if (run.phase !== "build") return trace.number === ROOT && waitingOn(run) === "agent";
  if (trace.status !== "running") return orchestrator ? waitsOn(trace) === "parent" : wasStopped(trace);
  return reviewsForAgent(trace, settings) + actionCount(trace) > 0 || openCount(trace.children) === 0;
}

/** One sentence that tells the trace's agent what to do now. */
export function nextForTrace(state: State, trace: Trace, settings: ProjectSettings): string {
  const { run } = state;
  if (hasEnded(run) || run.parked || (trace.number === ROOT && run.phase !== "build"))
    return nextForRun(state);
  if (run.phase !== "build" && isOpen(trace))
    return "Stop building and wait: the plan's approval was withdrawn.";
  switch (trace.status) {
    case "running":
      return nextWhileRunning(trace, settings);
    case "validating":
      return `Wait: ${trace.attention ? "a person has been asked to validate" : "a model is validating"} the report.`;
    case "awaiting_review":
      if (wasStopped(trace))
        return "Stop working: this trace was stopped, and what follows is for its review.";
      return `Wait: ${trace.attention ? "a person" : "the parent"} has yet to review the report.`;
    case "revision_requested":
      return "Wait: the report was sent back, and the parent has yet to resume this trace.";
    case "accepted":
      return "Nothing is left to do: the report was accepted.";
    default:
      return `Stop: this trace is ${trace.status}, and takes no more work.`;
  }
}

function nextWhileRunning(trace: Trace, settings: ProjectSettings): string {
  const reviews = reviewsForAgent(trace, settings);
  const open = openCount(trace.children);
  if (actionCount(trace) > 0) return "Take each of `next_actions`, or drop it with a reason.";
  if (reviews > 0)
    return `Review the ${plural(reviews, "report")} in \`pending_reviews\`, each with one of its allowed decisions.`;
  if (open > 0)
    return `Wait for ${plural(open, "open child", "open children")}, then review what comes back.`;
  const answer =
    trace.report || trace.report_history.length > 0 ? "Deal with `feedback`" : "Do the work or delegate it";
  return `${answer}, then report for attempt ${trace.attempt}.`;
}
