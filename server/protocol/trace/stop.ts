import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import { Note } from "@/server/protocol/fields";
import { ROOT, traceId } from "@/server/protocol/ids";
import { refuse } from "@/server/protocol/request-error";
import { endedMessage, requireActive } from "@/server/protocol/run/guards";
import { hasEnded } from "@/server/protocol/run/state";
import { closeTraces, closeTree, liveBelow } from "./close";
import { frameworkReport } from "./framework-report";
import { runningTrace } from "./guards";
import { GetTraceInput, type OnTrace } from "./inputs";
import { fileReport, recordReport } from "./report";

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
