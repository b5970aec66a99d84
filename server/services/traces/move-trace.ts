import { ROOT } from "@/server/protocol/ids";
import type { Ruling } from "@/server/protocol/trace/objects";
import { MOST_LISTED } from "@/server/protocol/trace/report";
import { OPEN, parentOf, type Trace, traceAt } from "@/server/protocol/trace/state";
import type {
  GrantInput,
  ReportInput,
  ReviewInput,
  StopInput,
  ValidateInput,
} from "@/server/protocol/wire/trace-inputs";
import { type App, type Ctx, notFound } from "@/server/services/context";
import { document } from "@/server/services/size";
import type { Stored } from "@/server/store/runs";
import { descendants, pendingChildren } from "@/server/store/traces";
import { includeBatchesOf, includeRefsOf, moveTrace } from "./on-trace";
import { include, placeOf } from "./open-trace";

export function submitReport(ctx: Ctx, input: ReportInput) {
  const report = document(input.report, "The report", ["report"]);
  return moveTrace(ctx, input, {
    async command({ number, children }, stored) {
      // Only to name them in the refusal.
      const states = [...OPEN, "owed" as const].filter((state) => children[state]);
      if (states.length > 0)
        include(stored, await pendingChildren(ctx.app.db, stored.state.run.id, number, states, MOST_LISTED));
      return { type: "submit_report", trace: number, attempt: input.attempt, report };
    },
  });
}

async function includeForReview(app: App, stored: Stored, child: Trace, ruling: Ruling): Promise<void> {
  document(ruling, "The review", ["approved_next_task"]);
  const parent = traceAt(stored.state, parentOf(child) ?? ROOT);
  await includeRefsOf(app, stored, [ruling.approved_next_task]);
  await includeBatchesOf(app, stored, parent, ruling.decision === "REPLAN_CURRENT" && child.batch);
}

export function reviewReport(ctx: Ctx, { id, wait, child_trace_id, attempt, ...ruling }: ReviewInput) {
  const child = placeOf(child_trace_id);
  return moveTrace(
    ctx,
    { id, wait },
    {
      others: [child.number],
      async command({ number }, stored) {
        if (child.runId !== stored.state.run.id) throw notFound("child in this run");
        await includeForReview(ctx.app, stored, traceAt(stored.state, child.number), ruling);
        return { type: "review_report", trace: number, child: child.number, attempt, ruling };
      },
    },
  );
}

export function validateReport(ctx: Ctx, input: ValidateInput) {
  const { attempt, outcome, reason, review = null, seen = null } = input;
  return moveTrace(ctx, input, {
    async command(trace, stored) {
      if (review) await includeForReview(ctx.app, stored, trace, review);
      return { type: "validate", trace: trace.number, attempt, outcome, reason, review, seen };
    },
  });
}

export async function includeLiveBelow(app: App, stored: Stored, trace: Trace): Promise<void> {
  include(stored, await descendants(app.db, stored.state.run.id, trace, "live"));
}

export function stopTrace(ctx: Ctx, input: StopInput) {
  return moveTrace(ctx, input, {
    reach: "stop",
    async command(trace, stored) {
      await includeLiveBelow(ctx.app, stored, trace);
      return { type: "stop_trace", trace: trace.number, reason: input.reason, no_report: !!input.no_report };
    },
  });
}

export function grantMore(ctx: Ctx, input: GrantInput) {
  return moveTrace(ctx, input, {
    command: ({ number }) => ({
      type: "grant",
      trace: number,
      bound: input.bound ?? null,
      extra: input.extra,
    }),
  });
}
