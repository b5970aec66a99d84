import type { DecisionContext } from "@/server/protocol/decision-context";
import { ROOT } from "@/server/protocol/ids";
import { isBelow, isLive, type Trace, traceAt } from "./state";

export function liveBelow(context: DecisionContext, top: Trace): number[] {
  const below = [...context.state.traces.values()].filter((trace) => isBelow(trace, top) && isLive(trace));
  return below.map(({ number }) => number).sort((left, right) => left - right);
}

export function closeTraces(context: DecisionContext, trace: number, numbers: number[]): void {
  if (numbers.length > 0) context.follow({ type: "traces_closed", trace, numbers });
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
