import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { Note } from "@/server/protocol/fields";
import { ROOT, traceId } from "@/server/protocol/ids";
import { refuse } from "@/server/protocol/request-error";
import { endedMessage, requireActive } from "@/server/protocol/run/guards";
import { hasEnded } from "@/server/protocol/run/state";
import { frameworkReport } from "./framework-report";
import { runningTrace } from "./guards";
import { GetTraceInput, type OnTrace } from "./inputs";
import { fileReport, recordReport } from "./report";
import { isBelow, isLive, type Trace, traceAt } from "./state";

export const stopTrace = defineCommand({
  input: GetTraceInput.extend({
    reason: Note,
    no_report: z.boolean().nullish().describe("The agent finished without reporting."),
  }),
  rule(context, { reason, no_report }, { trace: number }: OnTrace) {
    const report = frameworkReport(
      no_report ? "protocol_error" : "stopped",
      traceId(context.run.id, number),
      reason,
    );
    if (number !== ROOT) {
      const trace = runningTrace(context, number, "be stopped");
      context.emit({ type: "trace_stopped", trace: number, reason });
      closeTraces(context, number, liveBelow(context, trace));
      fileReport(context, number, report);
      return;
    }

    if (hasEnded(context.run)) refuse(endedMessage(context.run));
    if (context.given.actor.kind !== "person") requireActive(context.run);
    context.emit({ type: "trace_stopped", trace: ROOT, reason });
    recordReport(context, ROOT, report);
    closeTree(context);
    context.emit({ type: "run_ended", status: "stopped", reason });
  },
});

function liveBelow(context: DecisionContext, top: Trace): number[] {
  const below = [...context.state.traces.values()].filter((trace) => isBelow(trace, top) && isLive(trace));
  return below.map(({ number }) => number).sort((left, right) => left - right);
}

function closeTraces(context: DecisionContext, trace: number, numbers: number[]): void {
  if (numbers.length > 0) context.follow({ type: "traces_closed", trace, numbers });
}

/** Leaves nothing pending in a run that ends unfinished. */
export function closeTree(context: DecisionContext): void {
  if (context.state.traces.has(ROOT))
    closeTraces(context, ROOT, [ROOT, ...liveBelow(context, traceAt(context.state, ROOT))]);
}

/** Hands the root back to its agent, if it has reported. */
export function returnRoot(context: DecisionContext, from: Trace["status"][]): void {
  const root = context.state.traces.get(ROOT);
  if (root && from.includes(root.status)) context.follow({ type: "root_returned", trace: ROOT });
}
