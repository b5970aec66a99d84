import { REASON_LABELS } from "@/server/protocol/run/reasons";
import { plural } from "@/server/protocol/text";
import { EFFECTS } from "./decisions";
import type { TraceEvent } from "./events";

export function describeTraceEvent(event: TraceEvent): string {
  switch (event.type) {
    case "children_delegated":
      return `delegated ${plural(event.children.length, "task")}`;
    case "context_stored":
      return `stored ${event.item.ref_id}`;
    case "report_corrected":
      return `sent a report with ${plural(event.faults, "fault")}`;
    case "report_filed":
      return `reported ${event.report.outcome.replace("_", " ")}`;
    case "validation_requested":
      return "asked a model to validate";
    case "validation_given":
      return `${event.overrules ? "overruled the validation and " : ""}${event.outcome} the report`;
    case "validation_late":
      return "validated too late";
    case "trace_flagged":
      return `asked for a person (${REASON_LABELS[event.reason].toLowerCase()})`;
    case "report_reviewed":
      return `reviewed the report: ${EFFECTS[event.review.decision].label.toLowerCase()}`;
    case "replans_ready":
      return "turned a batch's replans into an action";
    case "action_taken":
      return "took the action that the review left";
    case "action_dropped":
      return "dropped the action that the review left";
    case "replan_taken":
      return "replanned";
    case "root_returned":
      return "handed the work back to the root";
    case "trace_stopped":
      return "stopped the trace";
    case "traces_closed":
      return `closed ${plural(event.numbers.length, "unfinished trace")}`;
    case "trace_granted":
      return `raised the ${event.bound.replace("_", " ")} by ${event.by}`;
    case "trace_rewound":
      return `rewound to sequence ${event.to}`;
    case "traces_abandoned":
      return `abandoned ${plural(event.numbers.length, "later trace")}`;
    case "traces_restored":
      return `restored ${plural(event.works.length, "trace")}`;
  }
}
