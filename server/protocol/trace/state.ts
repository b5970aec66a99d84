import { ROOT } from "@/server/protocol/ids";
import { RequestError } from "@/server/protocol/request-error";
import { hasEnded, type Run } from "@/server/protocol/run/state";
import type { Report } from "@/server/protocol/trace/records";
import type * as record from "./records";

export type Trace = record.TraceOrigin &
  record.TraceProgress & {
    number: number;
    /** Its ancestors, from the root down. */
    path: number[];
    /** Its place among its siblings, from 0. */
    ordinal: number;
    highest_attempt: number;
    extra: Partial<Record<record.TraceBound, number>>;
    /** Each status that it has had, with the sequence that gave it. */
    timeline: [number, record.TraceStatus][];
    children: record.Counts;
    below: record.Counts;
  };

export const NEW_PROGRESS: record.TraceProgress = {
  title: "",
  status: "running",
  attempt: 1,
  batch: 0,
  brief: null,
  brief_version: 0,
  brief_since: 0,
  brief_history: [],
  given_refs: [],
  corrections: 0,
  stopped_attempt: null,
  report: null,
  report_history: [],
  ticket: null,
  attention: null,
  reviews: [],
  owed: null,
  replans: [],
  replans_spent: 0,
  root_validations_spent: 0,
};

/** It has every field, since copying an object is many times faster than growing one. */
const BLANK: Trace = {
  ...NEW_PROGRESS,
  ...{ goal_id: null, external_id: null, author: { name: null, model: null, family: null } },
  ...{
    number: ROOT,
    path: [],
    ordinal: 0,
    highest_attempt: 1,
    extra: {},
    timeline: [],
    children: {},
    below: {},
  },
};

export function newTrace(
  origin: record.TraceOrigin,
  place: Pick<Trace, "number" | "path" | "ordinal">,
): Trace {
  return { ...BLANK, ...origin, ...place };
}

export function newRoot(run: Run): Trace {
  const origin = { goal_id: null, external_id: null, author: run.author };
  const root = newTrace(origin, { number: ROOT, path: [], ordinal: 0 });
  const status = !hasEnded(run) ? "running" : run.status === "completed" ? "accepted" : "failed";
  return { ...root, title: run.title, status };
}

/** A `plan` run stores no root, since its root only mirrors the run. */
export function traceAt({ run, traces }: { run: Run; traces: Map<number, Trace> }, number: number): Trace {
  const trace = traces.get(number) ?? (number === ROOT ? newRoot(run) : undefined);
  if (!trace) throw new RequestError("not_found", "There is no such trace in this run. Check the id.");
  return trace;
}

export function withBrief(trace: Trace, brief: record.Brief, sequence: number): Trace {
  const { brief: body, brief_version: version, brief_since: effective_at_sequence } = trace;
  return {
    ...trace,
    title: brief.title,
    brief: brief.body,
    brief_version: version + 1,
    brief_since: Math.max(sequence, 0),
    brief_history: body ? [...trace.brief_history, { version, body, effective_at_sequence }] : [],
    given_refs: [...new Set([...trace.given_refs, ...brief.refs])],
  };
}

export const OPEN: readonly record.TraceStatus[] = ["running", "validating", "awaiting_review"];

export function isOpen({ status }: Pick<record.TraceProgress, "status">): boolean {
  return OPEN.includes(status);
}

/** Open, or the cause of an action that its parent has yet to take. */
export function isLive(trace: Trace): boolean {
  return isOpen(trace) || trace.owed !== null;
}

export function openCount(counts: record.Counts): number {
  return OPEN.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
}

export function parentOf(trace: Trace): number | null {
  return trace.path.at(-1) ?? null;
}

export function isBelow(trace: Trace, ancestor: Trace): boolean {
  return trace.path[ancestor.path.length] === ancestor.number;
}

export function standingOutcome(report: Report | null): record.ValidationOutcome | null {
  return report?.validations.at(-1)?.outcome ?? null;
}

export function hasPassed({ report }: Trace): boolean {
  return standingOutcome(report) === "passed";
}

export function mayRead(trace: Trace, item: record.ContextItem): boolean {
  return item.trace === trace.number || trace.given_refs.includes(item.ref_id);
}

/** Oldest first. */
export function reportsOf({ report, report_history }: record.TraceProgress): Report[] {
  return report ? [...report_history, report] : report_history;
}

/** The root's is the run's, to which a family can be added. */
export const authorAt = (run: Run, trace: Trace) => (trace.number === ROOT ? run.author : trace.author);
