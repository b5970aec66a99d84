import type { z } from "zod";
import type { Ctx } from "@/server/engine/calls/caller";
import { commandTrace, executeOnTrace, includeLiveBelow } from "@/server/features/traces/command-trace";
import { addressOf, include } from "@/server/features/traces/open-trace";
import { standingValidation } from "@/server/features/traces/pending";
import { childrenByExternalId } from "@/server/features/traces/queries";
import { ROOT, traceId } from "@/server/protocol/ids";
import { ownReports, reportSubAgent } from "@/server/protocol/sub-agent/report-sub-agent";
import { startSubAgent } from "@/server/protocol/sub-agent/start-sub-agent";
import type { ValidationResult } from "@/server/protocol/trace/records";

export async function startChild(ctx: Ctx, input: z.infer<typeof startSubAgent.input>) {
  const { runId } = addressOf(input.id);
  const { made } = await executeOnTrace(ctx, input.id, {
    async command({ number }, stored) {
      include(stored, await childrenByExternalId(ctx.app.db, runId, number, [input.external_id]));
      return startSubAgent.with(input, { trace: number });
    },
  });
  return { id: traceId(runId, made[0] ?? ROOT) };
}

export function reportChild(ctx: Ctx, input: z.infer<typeof reportSubAgent.input>) {
  return commandTrace(ctx, input, {
    async command(trace, stored) {
      await includeLiveBelow(ctx.app, stored, trace);
      const body = standingValidation(ownReports(trace).at(-1));
      const verdict = body ? await ctx.app.bodies.read<ValidationResult>(stored.state.run.id, body) : null;
      return reportSubAgent.with(input, { trace: trace.number, verdict });
    },
  });
}
