import type { TraceView } from "@/server/features/traces/wire";
import { accepts, EFFECTS } from "@/server/protocol/trace/decisions";
import { ReviewDecision } from "@/server/protocol/trace/objects";
import type { ValidationOutcome } from "@/server/protocol/trace/records";

/** A person's decision on a report: how it validates, and what becomes of it. No decision leaves that to the parent. */
export type Choice = { outcome: ValidationOutcome; decision: ReviewDecision | null };

type Reported = Pick<
  TraceView,
  "status" | "validation" | "parent_trace_id" | "allowed_decisions" | "task_report" | "sub_agent"
>;

/** The validation that stands. A report that is being validated has none yet. */
export function standingOutcome({ status, validation }: Reported): ValidationOutcome | null {
  return status === "awaiting_review" ? validation : null;
}

export function hasOpenReport({ status }: Reported): boolean {
  return status === "validating" || status === "awaiting_review";
}

/** A refusal always fails its change, since only a failure's comments are passed on to the agent. */
const FOR_SUB_AGENT: Record<ValidationOutcome, ReviewDecision[]> = {
  passed: ["ASCEND"],
  failed: ["REVISE_CHILD", "FAIL"],
};

/** The decisions that the report allows once it validates as `outcome`. */
export function decisionsAfter(trace: Reported, outcome: ValidationOutcome): ReviewDecision[] {
  if (trace.parent_trace_id === null) return [];
  if (trace.sub_agent) return FOR_SUB_AGENT[outcome];
  if (outcome === standingOutcome(trace)) return trace.allowed_decisions;
  const suggests = !!trace.task_report?.next_step_suggestion.suggested_next_task;
  return ReviewDecision.options.filter((decision) => {
    const { needs } = EFFECTS[decision];
    return needs === "nothing" || (outcome === "passed" && (needs === "a pass" || suggests));
  });
}

export function overrules(trace: Reported, { outcome }: Choice): boolean {
  return ![null, outcome].includes(standingOutcome(trace));
}

/** It would be the person's own pass, or their acceptance. */
export function letsThrough(trace: Reported, { outcome, decision }: Choice): boolean {
  return (outcome === "passed" && standingOutcome(trace) !== "passed") || (!!decision && accepts(decision));
}

const SUB_AGENT_EFFECTS: Partial<Record<ReviewDecision, string>> = {
  ASCEND: "Its change is accepted. It is signed only with the whole work.",
  REVISE_CHILD:
    "The sub-agent gets your reason and comments if its hook still waits. If it has ended, its parent is told instead.",
  FAIL: "It is recorded as failed, and its parent is told. What it changed stays in the files.",
};

export function decisionWords({ sub_agent }: Reported, decision: ReviewDecision) {
  const { label, effect } = EFFECTS[decision];
  return { label, effect: (sub_agent && SUB_AGENT_EFFECTS[decision]) ?? effect };
}

export function wordsFor(trace: Reported, choice: Choice): { label: string; effect: string } {
  const { outcome, decision } = choice;
  const passes = outcome === "passed";
  if (trace.parent_trace_id === null)
    return passes
      ? {
          label: "Pass the result",
          effect:
            "The result counts as meeting the goal, on the agent's claims alone, and the run completes.",
        }
      : {
          label: "Fail the result",
          effect: "The result does not meet the goal. The root agent gets your reason.",
        };
  if (decision === null)
    return {
      label: overrules(trace, choice) ? "Overrule only" : "Validate only",
      effect: `The report ${passes ? "passes" : "fails"} validation, and its review is left for later.`,
    };
  const { label, effect } = decisionWords(trace, decision);
  return overrules(trace, choice)
    ? { label: `Overrule and ${label.toLowerCase()}`, effect }
    : { label, effect };
}

/** What the bar offers, the likeliest first. The dialog can reach every other combination. */
export function choicesFor(trace: Reported): Choice[] {
  if (!hasOpenReport(trace)) return [];
  const standing = standingOutcome(trace);
  const both = (outcome: ValidationOutcome, ...decisions: (ReviewDecision | null)[]) =>
    decisions.map((decision) => ({ outcome, decision }));
  if (trace.parent_trace_id === null)
    return [...both("passed", null), ...(standing ? [] : both("failed", null))];
  if (trace.sub_agent) {
    const [accept, refuse] = [
      both("passed", ...FOR_SUB_AGENT.passed),
      both("failed", ...FOR_SUB_AGENT.failed),
    ];
    return standing === "failed" ? refuse.toSpliced(1, 0, ...accept) : [...accept, ...refuse];
  }
  if (standing === "failed")
    return [
      ...both("failed", "REVISE_CHILD"),
      ...both("passed", "ASCEND"),
      ...both("failed", "REPLAN_CURRENT", "FAIL"),
    ];
  const refusals = both(standing ?? "failed", "REVISE_CHILD", "REPLAN_CURRENT", "FAIL");
  const accepting = both("passed", ...decisionsAfter(trace, "passed").filter(accepts));
  return [
    ...accepting.slice(0, 1),
    ...refusals,
    ...accepting.slice(1),
    ...(standing ? both("failed", null) : both("passed", null)),
  ];
}
