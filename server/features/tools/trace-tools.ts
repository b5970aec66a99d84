import { takeAction } from "@/server/protocol/trace/actions";
import { DelegateInput } from "@/server/protocol/trace/delegate";
import { TaskReportSubmission } from "@/server/protocol/trace/objects";
import { submitReport } from "@/server/protocol/trace/report";
import { reviewReport } from "@/server/protocol/trace/review";
import { stopTrace } from "@/server/protocol/trace/stop";
import { ChildrenAnswer, TraceAnswer, traceAnswer } from "./answers";
import { defineTool, fingerprint, TraceId, waitField } from "./define-tool";

const HANDED_OUT =
  "Have each running child's agent read its task with `get_trace` and finish with `submit_task_report`. " +
  "Give it the child's id, or its token if it connects by itself. Then call `wait` on your own trace.";

const { id: _, wait: __, ...review } = reviewReport.input.shape;

function isSoundReport(report: unknown): boolean {
  const { data } = TaskReportSubmission.safeParse(report);
  return !!data && data.outcome !== "protocol_error";
}

export const TRACE_TOOLS = [
  defineTool({
    name: "delegate",
    procedure: "traces.delegate",
    description:
      "Hand out parts of your task as one batch of child traces. This records the briefs; it starts no agent. " +
      "A child sees only the run's anchor and its brief, so make the brief whole, with criteria that evidence can " +
      "show. You must review every child before you report. The same `external_id`, or the same batch without " +
      "ids, finds the children again; to hand out a brief afresh give it a new `external_id`.",
    input: { trace_id: TraceId, children: DelegateInput.shape.children },
    output: ChildrenAnswer,
    async run({ trace_id, children }, { call, trace }) {
      const batch = fingerprint(children);
      const named = children.map((child, index) => ({
        ...child,
        external_id: child.external_id ?? `${batch}-${index}`,
      }));
      return {
        next: HANDED_OUT,
        ...(await call("traces.delegate", { id: trace(trace_id), children: named })),
      };
    },
  }),

  defineTool({
    name: "submit_task_report",
    procedure: "traces.report",
    description:
      "Finish your attempt at a trace's task. An independent validator checks each completion criterion and " +
      "constraint against `outputs` and `evidence`; claims alone do not pass. `satisfied` needs `hard_passed` and " +
      "no open or remaining issue; otherwise say `partial`, or `failed` with `hard_passed` false. Never use " +
      "`protocol_error`. The directions DESCEND (a deeper task) and REFINE (a follow-up) need " +
      "`suggested_next_task`; ASCEND (done) and NONE refuse it. A report that breaks these rules comes back with " +
      "every fault, and the third such report fails the attempt. Call `wait` for the outcome.",
    input: {
      trace_id: TraceId,
      ...submitReport.input.pick({ attempt: true, report: true }).shape,
      wait: waitField(0),
    },
    output: TraceAnswer,
    async run({ trace_id, ...input }, { call, trace }) {
      // A bad report counts each time, or an agent that repeats itself would never run out of corrections.
      const once = isSoundReport(input.report);
      return traceAnswer(await call("traces.report", { id: trace(trace_id), ...input }, { once }));
    },
  }),

  defineTool({
    name: "review_task_result",
    procedure: "traces.review",
    description:
      "As the parent (`trace_id`), decide on one report in your `pending_reviews`, once, with one of its " +
      "`allowed_decisions`. ASCEND: accept. DESCEND_AGAIN: accept, and go deeper with `approved_next_task`. " +
      "ACCEPT_REFINE: accept, with the child's suggested task as `approved_next_task`. REJECT_REFINE: accept, " +
      "without that task. REVISE_CHILD: send it back with your `reason`, and a new brief in `approved_next_task` " +
      "if you like. REPLAN_CURRENT: your own approach was wrong; needs `retry_from`. FAIL: give up on this child. " +
      "A decision may leave `next_actions`, for `take_action`.",
    input: { trace_id: TraceId, ...review, wait: waitField(0) },
    output: TraceAnswer,
    run: async ({ trace_id, ...input }, { call, trace }) =>
      traceAnswer(await call("traces.review", { id: trace(trace_id), ...input })),
  }),

  defineTool({
    name: "take_action",
    procedure: "traces.act",
    description:
      "Take one of your `next_actions`, once: `delegate` creates the approved child, `resume` starts the next " +
      "attempt of a child that was sent back, and `replan` needs a `note` on what changes. With `drop` and a " +
      "`note`, decline it instead; a dropped resume fails the child, and a replan cannot be dropped.",
    input: { trace_id: TraceId, ...takeAction.input.pick({ action_id: true, note: true, drop: true }).shape },
    output: ChildrenAnswer,
    async run({ trace_id, ...input }, { call, trace }) {
      const { children } = await call("traces.act", { id: trace(trace_id), ...input });
      return {
        children,
        next: children.length > 0 ? HANDED_OUT : "Call `wait` on your trace for your next move.",
      };
    },
  }),

  defineTool({
    name: "stop_trace",
    procedure: "traces.stop",
    description:
      "Stop a running trace and all that is open below it, such as a child whose agent has gone. It then comes " +
      "to its parent's review as failed. Stopping the root trace ends the whole run.",
    input: { trace_id: TraceId, ...stopTrace.input.pick({ reason: true, no_report: true }).shape },
    output: TraceAnswer,
    run: async ({ trace_id, ...input }, { call, trace }) =>
      traceAnswer(await call("traces.stop", { id: trace(trace_id), ...input })),
  }),

  defineTool({
    name: "heartbeat",
    procedure: "traces.heartbeat",
    description:
      "Say that long work goes on, so that people are not told that it has stalled. Twice an hour is enough.",
    input: { trace_id: TraceId },
    output: TraceAnswer.pick({ next: true, status: true, attempt: true }),
    run: async ({ trace_id }, { call, trace }) =>
      traceAnswer(await call("traces.heartbeat", { id: trace(trace_id) })),
  }),
];
