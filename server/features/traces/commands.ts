// Each of these loads the other traces that its rule must see.

import type { z } from "zod";
import type { App } from "@/server/engine/app";
import { type Ctx, notFound } from "@/server/engine/calls/caller";
import type { StoredRun } from "@/server/engine/store/runs";
import { ROOT } from "@/server/protocol/ids";
import type { Ruling } from "@/server/protocol/trace/objects";
import { MOST_LISTED, submitReport } from "@/server/protocol/trace/report";
import { reviewReport } from "@/server/protocol/trace/review";
import { OPEN, parentOf, type Trace, traceAt } from "@/server/protocol/trace/state";
import { stopTrace } from "@/server/protocol/trace/stop";
import { validateReport } from "@/server/protocol/trace/validate-by-person";
import { isObserved } from "@/server/protocol/work/state";
import { commandTrace, includeBatchesOf, includeLiveBelow, includeRefsOf } from "./command-trace";
import { commentedChange } from "./observed";
import { addressOf, include } from "./open-trace";
import { pendingChildren } from "./queries";

export function reportOnTrace(ctx: Ctx, input: z.infer<typeof submitReport.input>) {
  return commandTrace(ctx, input, {
    async command({ number, children }, stored) {
      // Only to name them in the refusal.
      const states = [...OPEN, "owed" as const].filter((state) => children[state]);
      if (states.length > 0)
        include(stored, await pendingChildren(ctx.app.db, stored.state.run.id, number, states, MOST_LISTED));
      return submitReport.with(input, { trace: number });
    },
  });
}

async function includeForReview(app: App, stored: StoredRun, child: Trace, ruling: Ruling): Promise<void> {
  const parent = traceAt(stored.state, parentOf(child) ?? ROOT);
  await includeRefsOf(app, stored, [ruling.approved_next_task]);
  await includeBatchesOf(app, stored, parent, ruling.decision === "REPLAN_CURRENT" && child.batch);
}

export function reviewChild(ctx: Ctx, input: z.infer<typeof reviewReport.input>) {
  const child = addressOf(input.child_trace_id);
  return commandTrace(ctx, input, {
    others: [child.number],
    async command({ number }, stored) {
      if (child.runId !== stored.state.run.id) throw notFound("child in this run");
      await includeForReview(ctx.app, stored, traceAt(stored.state, child.number), input);
      return reviewReport.with(input, { trace: number, child: child.number });
    },
  });
}

export function validateByPerson(ctx: Ctx, input: z.infer<typeof validateReport.input>) {
  return commandTrace(ctx, input, {
    async command(trace, stored) {
      if (input.review) await includeForReview(ctx.app, stored, trace, input.review);
      if (trace.number === ROOT && isObserved(stored.state.run))
        await includeLiveBelow(ctx.app, stored, trace);
      return validateReport.with(input, {
        trace: trace.number,
        ...(await commentedChange(ctx.app, stored.state.run, trace, input)),
      });
    },
  });
}

export function stopSubtree(ctx: Ctx, input: z.infer<typeof stopTrace.input>) {
  return commandTrace(ctx, input, {
    reach: "stop",
    async command(trace, stored) {
      await includeLiveBelow(ctx.app, stored, trace);
      return stopTrace.with(input, { trace: trace.number });
    },
  });
}
