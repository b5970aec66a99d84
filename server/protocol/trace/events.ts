import { z } from "zod";
import { defineEvent, type NamedBody, named, namedEach, noBodies } from "@/server/protocol/define-event";
import { REASON_LABELS } from "@/server/protocol/run/reasons";
import { Count, Sha256, TokenCount } from "@/server/protocol/stored-fields";
import { plural } from "@/server/protocol/text";
import { EFFECTS } from "./decisions";
import * as record from "./records";
import { reportsOf } from "./state";

/** The number of the trace that the event is about. */
const trace = Count;

export function bodiesOfProgress(progress: record.TraceProgress): NamedBody[] {
  const { brief, brief_history, owed, reviews } = progress;
  const reports = reportsOf(progress);
  return [
    ...named("brief", brief, owed?.brief?.body),
    ...namedEach("brief", brief_history),
    ...namedEach("report", reports),
    ...reports.flatMap(({ validations }) => namedEach("validation", validations)),
    ...namedEach("ruling", reviews),
  ];
}

/** What each does to the tree is in evolve-tree.ts. */
export const TRACE_EVENTS = [
  defineEvent("children_delegated", {
    fields: { trace, children: z.array(record.NewChild) },
    wording: ({ children }) => `delegated ${plural(children.length, "task")}`,
    bodies: ({ children }) => children.flatMap(({ brief }) => named("brief", brief.body)),
    newVersion: false,
  }),
  defineEvent("context_stored", {
    fields: { trace, item: record.ContextItem.omit({ trace: true }) },
    wording: ({ item }) => `stored ${item.ref_id}`,
    bodies: ({ item }) => named("context", item.body),
    newVersion: false,
  }),
  defineEvent("report_corrected", {
    fields: { trace, faults: Count },
    wording: ({ faults }) => `sent a report with ${plural(faults, "fault")}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("report_filed", {
    fields: {
      trace,
      report: record.Report.pick({ body: true, outcome: true, suggests_task: true, observed: true }),
    },
    wording: ({ report }) => `reported ${report.outcome.replace("_", " ")}`,
    bodies: ({ report }) => [
      ...named("report", report.body),
      ...named("evidence", report.observed?.evidence),
    ],
    newVersion: false,
  }),
  defineEvent("report_recorded", {
    fields: { trace, reason: record.RecordedReason },
    wording: () => "recorded the report, with no verdict",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("sub_agent_resumed", {
    fields: { trace },
    wording: () => "saw the sub-agent go on",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("validation_requested", {
    fields: { trace },
    wording: () => "asked a model to validate",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("validation_given", {
    fields: {
      trace,
      outcome: record.ValidationOutcome,
      body: Sha256,
      overrules: z.boolean(),
      tokens: TokenCount,
    },
    wording: ({ overrules, outcome }) =>
      `${overrules ? "overruled the validation and " : ""}${outcome} the report`,
    bodies: ({ body }) => named("validation", body),
    newVersion: false,
  }),
  defineEvent("validation_late", {
    fields: { trace, body: Sha256, tokens: TokenCount },
    wording: () => "validated too late",
    bodies: ({ body }) => named("validation", body),
    newVersion: false,
  }),
  defineEvent("trace_flagged", {
    fields: { trace, ...record.TraceFlag.shape },
    wording: ({ reason }) => `asked for a person (${REASON_LABELS[reason].toLowerCase()})`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("report_reviewed", {
    fields: {
      trace,
      review: record.Review.pick({ decision: true, body: true, retry_from: true }),
      next_brief: record.Brief.nullable(),
    },
    wording: ({ review }) => `reviewed the report: ${EFFECTS[review.decision].label.toLowerCase()}`,
    bodies: ({ review, next_brief }) => [
      ...named("ruling", review.body),
      ...named("brief", next_brief?.body),
    ],
    newVersion: false,
  }),
  defineEvent("replans_ready", {
    fields: { trace, batch: Count },
    wording: () => "turned a batch's replans into an action",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("action_taken", {
    fields: { trace, note: z.string().nullable() },
    wording: () => "took the action that the review left",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("action_dropped", {
    fields: { trace, note: z.string() },
    wording: () => "dropped the action that the review left",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("replan_taken", {
    fields: { trace, batch: Count, note: z.string() },
    wording: () => "replanned",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("root_returned", {
    fields: { trace },
    wording: () => "handed the work back to the root",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("trace_stopped", {
    fields: { trace, reason: z.string() },
    wording: () => "stopped the trace",
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("traces_closed", {
    fields: { trace, numbers: z.array(Count) },
    wording: ({ numbers }) => `closed ${plural(numbers.length, "unfinished trace")}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("trace_granted", {
    fields: { trace, bound: record.TraceBound, by: Count },
    wording: ({ bound, by }) => `raised the ${bound.replace("_", " ")} by ${by}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("trace_rewound", {
    fields: { trace, to: Count, reason: z.string() },
    wording: ({ to }) => `rewound to sequence ${to}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("traces_abandoned", {
    fields: { trace, numbers: z.array(Count) },
    wording: ({ numbers }) => `abandoned ${plural(numbers.length, "later trace")}`,
    bodies: noBodies,
    newVersion: false,
  }),
  defineEvent("traces_restored", {
    fields: { trace, works: z.array(record.TraceProgress.extend({ number: Count })) },
    wording: ({ works }) => `restored ${plural(works.length, "trace")}`,
    bodies: ({ works }) =>
      works.flatMap((work) => [
        ...bodiesOfProgress(work),
        ...reportsOf(work).flatMap(({ observed }) => named("evidence", observed?.evidence)),
      ]),
    newVersion: false,
  }),
];

export type TraceEvent = z.infer<(typeof TRACE_EVENTS)[number]["schema"]>;
