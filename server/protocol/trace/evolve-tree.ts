import type { Envelope, Event } from "@/server/protocol/events";
import { ROOT } from "@/server/protocol/ids";
import { attentionFrom } from "@/server/protocol/run/evolve-run";
import type { State } from "@/server/protocol/state";
import { EFFECTS } from "./decisions";
import type { TraceEvent } from "./events";
import { isAlarm } from "./records";
import { isOpen, newRoot, newTrace, parentOf, reportsOf, type Trace, traceAt, withBrief } from "./state";
import { put } from "./tree";

type StoredTraceEvent = Envelope & TraceEvent;
/** The events that `evolveTree` applies by itself. Each of the others changes the one trace that it names. */
type OnTree =
  "children_delegated" | "context_stored" | `traces_${string}` | "validation_late" | "trace_rewound";

const SETTLED = { ticket: null, attention: null } as const;
const NOTHING_PENDING = { ...SETTLED, owed: null, replans: [] };
const ABANDONED = { ...NOTHING_PENDING, status: "abandoned" as const };

/** Updates `state.traces` and `state.contexts` in place, which keeps a replay linear. Records are never changed. */
export function evolveTree(state: State, event: Event): void {
  const putAll = (traces: Trace[]) => put(state.traces, traces, event.sequence);
  const changed = (number: number, changes: (trace: Trace) => Partial<Trace>): Trace => {
    const trace = traceAt(state, number);
    return { ...trace, ...changes(trace) };
  };
  const update = (...given: Parameters<typeof changed>) => putAll([changed(...given)]);
  if (event.type === "run_created" && event.run.scope !== "plan") putAll([newRoot(state.run)]);
  if (event.type === "run_ended" && event.status === "completed" && state.traces.has(ROOT)) {
    update(ROOT, () => ({ ...SETTLED, status: "accepted" }));
  }
  if (!("trace" in event)) return;

  switch (event.type) {
    case "children_delegated": {
      const parent = traceAt(state, event.trace);
      const children = event.children.map(({ number, brief, ...origin }, index) => {
        const ordinal = (parent.children.total ?? 0) + index;
        const place = { number, path: [...parent.path, parent.number], ordinal };
        return { ...withBrief(newTrace(origin, place), brief, 0), batch: event.sequence };
      });
      putAll(children);
      return;
    }
    case "context_stored":
      state.contexts.set(event.item.ref_id, { ...event.item, trace: event.trace });
      return;
    case "traces_closed":
      putAll(event.numbers.map((number) => changed(number, closed)));
      return;
    case "traces_abandoned":
      putAll(event.numbers.map((number) => changed(number, () => ABANDONED)));
      return;
    case "traces_restored":
      putAll(
        event.works.map((work) => ({
          ...traceAt(state, work.number),
          ...work,
          // The old item is closed for good, so a need that comes back is a new one.
          attention: work.attention && { ...work.attention, sequence: event.sequence, since: event.at },
        })),
      );
      return;
    case "validation_late":
    case "trace_rewound":
      return;
  }

  const child = traceAt(state, event.trace);
  update(event.trace, (trace) => changesFrom(trace, event));
  const parent = parentOf(child);
  if (parent !== null && ["report_reviewed", "action_taken", "action_dropped"].includes(event.type)) {
    update(parent, (trace) => parentChangesFrom(trace, child, event));
  }
}

function closed(trace: Trace): Partial<Trace> {
  return {
    ...NOTHING_PENDING,
    status: isOpen(trace) || trace.status === "revision_requested" ? "failed" : trace.status,
  };
}

const withoutReport = (trace: Trace) => ({ report: null, report_history: reportsOf(trace) });

function nextAttempt(trace: Trace): Partial<Trace> {
  return { ...SETTLED, status: "running", attempt: trace.highest_attempt + 1, corrections: 0 };
}

function changesFrom(trace: Trace, event: Exclude<StoredTraceEvent, { type: OnTree }>): Partial<Trace> {
  const { sequence } = event;
  switch (event.type) {
    case "report_corrected":
      return { corrections: trace.corrections + 1 };
    case "report_filed": {
      const report = { ...event.report, attempt: trace.attempt, sequence, validations: [] };
      return { ...withoutReport(trace), ...SETTLED, status: "validating", report };
    }
    case "report_recorded":
      return {
        ...SETTLED,
        status: "recorded",
        report: trace.report && { ...trace.report, recorded: event.reason },
      };
    case "sub_agent_resumed":
      return { ...withoutReport(trace), ...nextAttempt(trace) };
    case "validation_requested":
      return { ticket: sequence, attention: null };
    case "validation_given": {
      const { outcome, body } = event;
      const report = trace.report && {
        ...trace.report,
        validations: [...trace.report.validations, { outcome, body }],
      };
      const spent = trace.number === ROOT && spendsRootValidation(trace, event) ? 1 : 0;
      return {
        // An overrule leaves whatever the review itself is waiting for.
        ...(event.overrules ? {} : SETTLED),
        // A person may decide on observed work while its agent is at the next attempt, which then goes on.
        status: trace.status === "running" ? "running" : "awaiting_review",
        report,
        root_validations_spent: trace.root_validations_spent + spent,
      };
    }
    case "trace_flagged":
      return {
        attention: {
          ...attentionFrom(event, isAlarm(event.reason)),
          child: event.child,
        },
      };
    case "report_reviewed": {
      const { status, leaves } = EFFECTS[event.review.decision];
      const review = {
        ...event.review,
        attempt: trace.attempt,
        batch: trace.batch,
        sequence,
        by: event.actor,
      };
      const owed =
        leaves === "delegate" || leaves === "resume"
          ? { kind: leaves, brief: event.next_brief, sequence }
          : null;
      return { status, owed, attention: null, reviews: [...trace.reviews, review] };
    }
    case "replans_ready":
      return {
        replans: trace.replans.map((replan) =>
          replan.received_at_sequence === event.batch ? { ...replan, ready: true } : replan,
        ),
      };
    case "replan_taken":
      return { replans: trace.replans.filter((replan) => replan.received_at_sequence !== event.batch) };
    case "action_taken": {
      if (trace.owed?.kind !== "resume") return { owed: null };
      const briefed = trace.owed.brief ? withBrief(trace, trace.owed.brief, sequence) : trace;
      return { ...briefed, ...withoutReport(trace), ...nextAttempt(trace), owed: null, batch: sequence };
    }
    case "action_dropped":
      return closed(trace);
    case "root_returned":
      // A validated report stays in view, for its issues. One still under validation is withdrawn.
      return { ...(trace.status === "validating" ? withoutReport(trace) : {}), ...nextAttempt(trace) };
    case "trace_stopped":
      return { ...NOTHING_PENDING, stopped_attempt: trace.attempt };
    case "trace_granted":
      return {
        extra: { ...trace.extra, [event.bound]: (trace.extra[event.bound] ?? 0) + event.by },
        attention: trace.attention?.reason === event.bound ? null : trace.attention,
      };
  }
}

/** A root that says itself that it is unfinished goes to a person, and spends nothing. */
function spendsRootValidation(
  { report }: Trace,
  event: StoredTraceEvent & { type: "validation_given" },
): boolean {
  return !event.overrules && (report?.outcome === "satisfied" || report?.outcome === "protocol_error");
}

function parentChangesFrom(parent: Trace, child: Trace, event: StoredTraceEvent): Partial<Trace> {
  const attention = parent.attention?.child === child.number ? null : parent.attention;
  if (event.type !== "report_reviewed" || !event.review.retry_from) return { attention };
  const replan = {
    child: child.number,
    goal_id: child.goal_id,
    retry_from: event.review.retry_from,
    requested_at_sequence: event.sequence,
    received_at_sequence: child.batch,
    ready: false,
  };
  // A rewind can reopen a batch whose earlier replans are an action already; they wait for this one.
  const earlier = parent.replans.map((other) =>
    other.received_at_sequence === child.batch ? { ...other, ready: false } : other,
  );
  return { attention, replans: [...earlier, replan], replans_spent: parent.replans_spent + 1 };
}
