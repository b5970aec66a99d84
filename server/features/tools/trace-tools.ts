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
      "Record briefs as child traces; it starts no agent. A child sees only the anchor and its brief, so " +
      "make it whole, with provable criteria. Review every child before you report. To redo a brief, give a " +
      "new external_id.",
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
      "Finish your attempt, then wait. A validator checks each criterion against outputs and evidence; " +
      "claims do not pass. satisfied needs hard_passed and no open or remaining issue; put out-of-scope " +
      "remarks in summary. Otherwise say partial, or failed with hard_passed false; never protocol_error. " +
      "DESCEND (deeper) and REFINE (follow-up) need suggested_next_task; ASCEND (done) and NONE refuse it. " +
      "A third faulty report fails.",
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
      "As the parent, decide one of your pending_reviews. ASCEND accepts. DESCEND_AGAIN (go deeper) and " +
      "ACCEPT_REFINE (its suggestion) accept and need approved_next_task; REJECT_REFINE accepts without it. " +
      "REVISE_CHILD sends it back. REPLAN_CURRENT (your approach was wrong) needs retry_from. FAIL gives " +
      "up on it. attempt is the child's.",
    input: { trace_id: TraceId, ...review, wait: waitField(0) },
    output: TraceAnswer,
    run: async ({ trace_id, ...input }, { call, trace }) =>
      traceAnswer(await call("traces.review", { id: trace(trace_id), ...input })),
  }),

  defineTool({
    name: "take_action",
    procedure: "traces.act",
    description:
      "Take one of your next_actions, or drop it. A replan or a drop needs a note. Dropping a resume fails " +
      "the child.",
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
      "Fail a running trace and all below it. Stopping the root ends the run. no_report: it ended without one.",
    input: { trace_id: TraceId, ...stopTrace.input.pick({ reason: true, no_report: true }).shape },
    output: TraceAnswer,
    run: async ({ trace_id, ...input }, { call, trace }) =>
      traceAnswer(await call("traces.stop", { id: trace(trace_id), ...input })),
  }),

  defineTool({
    name: "heartbeat",
    procedure: "traces.heartbeat",
    description: "Say that long work goes on, twice an hour.",
    input: { trace_id: TraceId },
    output: TraceAnswer.pick({ next: true, status: true, attempt: true }),
    run: async ({ trace_id }, { call, trace }) =>
      traceAnswer(await call("traces.heartbeat", { id: trace(trace_id) })),
  }),
];
