import { z } from "zod";
import { ListTracesInput, TraceHistory, TraceView } from "@/server/features/traces/wire";
import { Id } from "@/server/protocol/fields";
import { pageOf } from "@/server/protocol/paging";
import { badField } from "@/server/protocol/request-error";
import { Judgement, RunAnswer, runAnswer, TraceAnswer, TraceLine, traceAnswer } from "./answers";
import { defineTool, LONGEST_WAIT, RunId, type ToolContext, TraceId, waitField } from "./define-tool";
import { PageSize } from "./run-tools";

const WaitAnswer = z.object({
  ...RunAnswer.pick({ next: true, waiting: true }).shape,
  run: RunAnswer.omit({ next: true, waiting: true }).optional(),
  trace: TraceAnswer.omit({ next: true, waiting: true }).optional(),
});

async function waitOnTrace({ call }: ToolContext, id: string, wait: number) {
  const trace = traceAnswer(await call("traces.get", { id, wait }));
  // What wakes a root may be a verdict or a person's decision, whose notes are on the run.
  const run = trace.parent_trace_id ? undefined : runAnswer(await call("runs.get", { id: trace.run_id }));
  const { next, waiting } = run?.waiting && trace.waiting ? run : trace;
  return { next, waiting, trace, run };
}

const { reports, reviews } = TraceHistory.shape;

export const READING_TOOLS = [
  defineTool({
    name: "wait",
    procedure: "traces.get",
    description:
      "Wait for your turn on a run or a trace, up to `wait` seconds (45). While `waiting` is true nothing " +
      "is approved: call again.",
    input: { run_id: Id.optional(), trace_id: TraceId, wait: waitField(LONGEST_WAIT) },
    output: WaitAnswer,
    async run({ run_id, trace_id, wait }, context) {
      if (trace_id || (!run_id && context.caller?.kind === "token"))
        return waitOnTrace(context, context.trace(trace_id), wait);
      if (!run_id) throw badField(["run_id"], "Give the `run_id` or the `trace_id` to wait on.");
      const run = runAnswer(await context.call("runs.get", { id: run_id, wait }));
      return { next: run.next, waiting: run.waiting, run };
    },
  }),

  defineTool({
    name: "get_trace",
    procedure: "traces.get",
    description:
      "Read a task first: brief, attempt, feedback, pending reviews. With a token, any tool's ids default " +
      "to your own.",
    input: { trace_id: TraceId },
    output: TraceAnswer.extend(TraceView.pick({ anchor: true, task_report: true }).shape),
    async run({ trace_id }, { call, trace }) {
      const view = await call("traces.get", { id: trace(trace_id) });
      return { ...traceAnswer(view), brief_text: view.brief_text };
    },
  }),

  defineTool({
    name: "list_traces",
    procedure: "traces.list",
    description: "List traces; `open` ones after a crash.",
    input: {
      run_id: RunId,
      ...ListTracesInput.pick({ open: true, status: true, search: true, cursor: true }).shape,
      limit: PageSize,
    },
    output: pageOf(TraceLine),
    run: ({ run_id, ...input }, { call, run }) => call("traces.list", { id: run(run_id), ...input }),
  }),

  defineTool({
    name: "get_history",
    procedure: "traces.history",
    description: "Read a trace's past verdicts.",
    input: { trace_id: TraceId },
    output: z.object({
      reports: z.array(
        reports.element.pick({ attempt: true }).extend({
          report: z.object({ outcome: z.string(), summary: z.string() }),
          validation: Judgement.nullable(),
        }),
      ),
      reviews: z.array(
        z
          .object(reviews.element.shape)
          .pick({ attempt: true, decision: true, reason: true, retry_from: true, reviewed_by: true }),
      ),
    }),
    run: ({ trace_id }, { call, trace }) => call("traces.history", { id: trace(trace_id) }),
  }),

  defineTool({
    name: "get_token",
    procedure: "traces.token",
    description: "Fetch a token that acts as one trace.",
    input: { trace_id: Id },
    output: z.object({ token: z.string() }),
    run: ({ trace_id }, { call }) => call("traces.token", { id: trace_id }),
  }),
];
