import type { BodyRef, TraceItemReason } from "@/server/protocol/run/records";
import type { TraceBound, ValidationOutcome } from "./records";
import type { Brief, ContextItem, Report, Review, TraceOrigin, Work } from "./state";

export type NewChild = TraceOrigin & { number: number; brief: Brief };

/** `trace` is the number of the trace that the event is about. */
export type TraceEvent = { trace: number } & (
  | { type: "children_delegated"; children: NewChild[] }
  | { type: "context_stored"; item: Omit<ContextItem, "trace"> }
  | { type: "report_corrected"; faults: number }
  | { type: "report_filed"; report: Pick<Report, "body" | "outcome" | "suggests_task"> }
  | { type: "validation_requested" }
  | {
      type: "validation_given";
      outcome: ValidationOutcome;
      body: BodyRef;
      overrules: boolean;
      tokens: number;
    }
  | { type: "validation_late"; body: BodyRef; tokens: number }
  | { type: "trace_flagged"; reason: TraceItemReason; detail: string; child: number | null }
  | {
      type: "report_reviewed";
      review: Pick<Review, "decision" | "body" | "retry_from">;
      next_brief: Brief | null;
    }
  | { type: "replans_ready"; batch: number }
  | { type: "action_taken"; note: string | null }
  | { type: "action_dropped"; note: string }
  | { type: "replan_taken"; batch: number; note: string }
  | { type: "root_returned" }
  | { type: "trace_stopped"; reason: string }
  | { type: "traces_closed"; numbers: number[] }
  | { type: "trace_granted"; bound: TraceBound; by: number }
  | { type: "trace_rewound"; to: number; reason: string }
  | { type: "traces_abandoned"; numbers: number[] }
  | { type: "traces_restored"; works: (Work & { number: number })[] }
);
