import type { DecisionContext } from "@/server/protocol/decision-context";
import { ROOT, traceId } from "@/server/protocol/ids";
import { frameworkReport } from "./framework-report";
import { plainRuling } from "./objects";
import { recordReport } from "./report";
import { emitReview } from "./review";
import { hasPassed, isBelow, isLive, type Trace, traceAt } from "./state";

export function liveBelow(context: DecisionContext, top: Trace): number[] {
  const below = [...context.state.traces.values()].filter((trace) => isBelow(trace, top) && isLive(trace));
  return below.map(({ number }) => number).sort((left, right) => left - right);
}

export function closeTraces(context: DecisionContext, trace: number, numbers: number[]): void {
  for (const number of numbers) settleSubAgent(context, traceAt(context.state, number));
  const unfinished = numbers.filter(
    (number) => !traceAt(context.state, number).sub_agent || isLive(traceAt(context.state, number)),
  );
  if (unfinished.length > 0) context.follow({ type: "traces_closed", trace, numbers: unfinished });
}

/** A sub-agent's hook may be gone, so its trace is left saying what is known. Only what fell short fails. */
function settleSubAgent(context: DecisionContext, trace: Trace): void {
  const { sub_agent, status, number, attention } = trace;
  if (!sub_agent) return;
  if (status === "running") {
    const why = "The sub-agent was gone before it had finished.";
    recordReport(context, number, frameworkReport("stopped", traceId(context.run.id, number), why));
  } else if (status === "awaiting_review" && hasPassed(trace) && !attention) {
    emitReview(context, number, plainRuling("ASCEND", "It passed validation."), null);
  } else if (status === "validating" || (status === "awaiting_review" && hasPassed(trace))) {
    context.follow({ type: "report_recorded", trace: number, reason: "overtaken" });
  }
}

/** Leaves nothing pending in a run that ends unfinished. */
export function closeTree(context: DecisionContext): void {
  if (context.state.traces.has(ROOT))
    closeTraces(context, ROOT, [ROOT, ...liveBelow(context, traceAt(context.state, ROOT))]);
}

/** No child can keep the root from being judged. */
export function closeBelowRoot(context: DecisionContext): void {
  closeTraces(context, ROOT, liveBelow(context, traceAt(context.state, ROOT)));
}

/** Hands the root back to its agent, if it has reported. */
export function returnRoot(context: DecisionContext, from: Trace["status"][]): void {
  const root = context.state.traces.get(ROOT);
  if (root && from.includes(root.status)) context.follow({ type: "root_returned", trace: ROOT });
}
