import { ROOT } from "@/server/protocol/ids";
import { nextForRun } from "@/server/protocol/run/next";
import { hasEnded, waitingOn } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { plural } from "@/server/protocol/text";
import { nextForWork } from "@/server/protocol/work/next";
import { isObserved, workOf } from "@/server/protocol/work/state";
import { AFTER_A_FAILURE } from "@/server/protocol/work/wording";
import { isOpen, openCount, type Trace } from "./state";

export type WaitsOn = "person" | "model" | "parent" | "agent";

/** Who this trace itself is waiting for. Null once it is closed, or while only its children have moves. */
export function waitsOn(trace: Trace): WaitsOn | null {
  if (trace.attention) return "person";
  if (trace.status === "validating") return "model";
  if (trace.status === "awaiting_review" && trace.number === ROOT) return "person";
  if (trace.status === "awaiting_review" || trace.owed) return "parent";
  const hasOwnMove = trace.replans.some(({ ready }) => ready) || hasNothingPending(trace);
  return trace.status === "running" && hasOwnMove ? "agent" : null;
}

/** The reviews and actions that would be taken now, so that an obedient agent never spins on a refusal. */
function movesOf({ children, replans, attention }: Trace) {
  const reviews = (children.awaiting_review ?? 0) - (children.held ?? 0);
  // While a replan stands, only resuming a child is allowed besides it.
  const owed = (replans.length > 0 ? children.revision_requested : children.owed) ?? 0;
  const actions = owed + (replans.some(({ ready }) => ready) ? 1 : 0);
  return { reviews, actions, total: reviews + actions - (attention ? 1 : 0) };
}

export function hasNothingPending({ children, replans }: Trace): boolean {
  return openCount(children) + (children.owed ?? 0) + replans.length === 0;
}

function wasStopped({ status, attempt, stopped_attempt }: Trace): boolean {
  return status === "awaiting_review" && stopped_attempt === attempt;
}

/** Whether a `wait` on the trace is over. An orchestrator also acts as its parent, so a pending review is its turn. */
export function isAgentsTurn(state: State, trace: Trace, orchestrator: boolean): boolean {
  const { run } = state;
  if (hasEnded(run) || !(isOpen(trace) || trace.status === "revision_requested")) return true;
  if (run.parked) return false;
  if (run.phase !== "build") return trace.number === ROOT && waitingOn(run) === "agent";
  if (trace.number === ROOT && workOf(run).claim) return false;
  if (trace.status !== "running") return orchestrator ? waitsOn(trace) === "parent" : wasStopped(trace);
  return movesOf(trace).total > 0 || hasNothingPending(trace);
}

/** One sentence that tells the trace's agent what to do now. */
export function nextForTrace(state: State, trace: Trace): string {
  const { run } = state;
  if (hasEnded(run) || run.parked || (trace.number === ROOT && run.phase !== "build"))
    return nextForRun(state);
  if (run.phase !== "build" && isOpen(trace))
    return "Stop building and wait: the plan's approval was withdrawn.";
  const isWork = trace.number === ROOT && isObserved(run);
  if (isWork && (workOf(run).claim || trace.status !== "running")) return nextForWork(run);
  const hasNotes = trace.number === ROOT && state.plan.decisions.length > 0;
  switch (trace.status) {
    case "running": {
      const next = nextWhileRunning(trace).replace(
        /\.$/,
        hasNotes ? "; heed people's notes in `decisions`." : ".",
      );
      return isWork && trace.report ? `${next} ${AFTER_A_FAILURE}` : next;
    }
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
    case "recorded":
      return "Nothing is left to do: the report was recorded, with no verdict.";
    default:
      return `Stop: this trace is ${trace.status}, and takes no more work.`;
  }
}

function nextWhileRunning(trace: Trace): string {
  const { reviews, actions, total } = movesOf(trace);
  const open = openCount(trace.children);
  if (total <= 0 && (trace.attention || trace.children.held))
    return "Wait: a person has been asked to decide on a child.";
  if (actions > 0) return "Take each of `next_actions`, or drop it with a reason.";
  if (reviews > 0)
    return `Review the ${plural(reviews, "report")} in \`pending_reviews\`, each with one of its allowed decisions.`;
  if (open > 0)
    return `Wait for ${plural(open, "open child", "open children")}, then review what comes back.`;
  const answer =
    trace.report || trace.report_history.length > 0 ? "Deal with `feedback`" : "Do the work or delegate it";
  return `${answer}, then report for attempt ${trace.attempt}.`;
}
