import type { Actor } from "@/server/protocol/actor";
import { ROOT } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import type { Author, BodyRef, TraceItemReason } from "@/server/protocol/run/records";
import { type Attention, hasEnded, type Run } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import type { ReportOutcome, RetryFrom, ReviewDecision } from "./objects";
import type { Counts, TraceBound, TraceStatus, ValidationOutcome } from "./records";

/** A stored brief, with the parts of it that the rules read. */
export type Brief = { body: BodyRef; title: string; refs: string[] };

export type Report = {
  body: BodyRef;
  outcome: ReportOutcome;
  suggests_task: boolean;
  attempt: number;
  sequence: number;
  /** The last one stands; a person has overruled any before it. */
  validations: { outcome: ValidationOutcome; body: BodyRef }[];
};

export type Review = {
  decision: ReviewDecision;
  /** The stored ruling, with its reason and task. */
  body: BodyRef;
  retry_from: RetryFrom | null;
  attempt: number;
  batch: number;
  sequence: number;
  by: Actor;
};

export type Replan = {
  child: number;
  goal_id: string | null;
  retry_from: RetryFrom;
  requested_at_sequence: number;
  /** The batch. */
  received_at_sequence: number | null;
  /** No child of its batch is open any more, so it is a next action. */
  ready: boolean;
};

export type TraceOrigin = { goal_id: string | null; external_id: string | null; author: Author };

/** What a rewind restores. */
export type Work = {
  title: string;
  status: TraceStatus;
  attempt: number;
  /** The sequence of the delegation or resumption that started this attempt. */
  batch: number;
  brief: BodyRef | null;
  brief_version: number;
  brief_since: number;
  brief_history: { version: number; body: BodyRef; effective_at_sequence: number }[];
  given_refs: string[];
  corrections: number;
  stopped_attempt: number | null;
  report: Report | null;
  report_history: Report[];
  /** The sequence of the validation request whose answer still counts. */
  ticket: number | null;
  /** `child` is the one whose review or action ran into this trace's bound. */
  attention: (Attention<TraceItemReason> & { child: number | null }) | null;
  // A parent may have thousands of children, so what concerns one child is kept on that child.
  reviews: Review[];
  /** The next action that this trace's review left to its parent. */
  owed: { kind: "delegate" | "resume"; brief: Brief | null; sequence: number } | null;
  replans: Replan[];
  replans_spent: number;
  root_validations_spent: number;
};

export type Trace = TraceOrigin &
  Work & {
    number: number;
    /** Its ancestors, from the root down. */
    path: number[];
    /** Its place among its siblings, from 0. */
    ordinal: number;
    highest_attempt: number;
    extra: Partial<Record<TraceBound, number>>;
    /** Each status that it has had, with the sequence that gave it. */
    timeline: [number, TraceStatus][];
    children: Counts;
    below: Counts;
  };

export type ContextItem = {
  ref_id: string;
  version: string;
  trace: number;
  source: string;
  kind: string;
  summary: string;
  bytes: number;
  body: BodyRef;
};

export const NEW_WORK: Work = {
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
  ...NEW_WORK,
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

export function newTrace(origin: TraceOrigin, place: Pick<Trace, "number" | "path" | "ordinal">): Trace {
  return { ...BLANK, ...origin, ...place };
}

export function newRoot(run: Run): Trace {
  const origin = { goal_id: null, external_id: null, author: run.author };
  const root = newTrace(origin, { number: ROOT, path: [], ordinal: 0 });
  const status = !hasEnded(run) ? "running" : run.status === "completed" ? "accepted" : "failed";
  return { ...root, title: run.title, status };
}

/** A `plan` run stores no root, since its root only mirrors the run. */
export function traceAt({ run, traces }: State, number: number): Trace {
  const trace = traces.get(number) ?? (number === ROOT ? newRoot(run) : undefined);
  if (!trace) throw new Refusal("not_found", "There is no such trace in this run. Check the id.");
  return trace;
}

export function withBrief(trace: Trace, brief: Brief, sequence: number): Trace {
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

export const OPEN: readonly TraceStatus[] = ["running", "validating", "awaiting_review"];

export function isOpen({ status }: Pick<Work, "status">): boolean {
  return OPEN.includes(status);
}

/** Open, or the cause of an action that its parent has yet to take. */
export function isLive(trace: Trace): boolean {
  return isOpen(trace) || trace.owed !== null;
}

export function openCount(counts: Counts): number {
  return OPEN.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
}

export function parentOf(trace: Trace): number | null {
  return trace.path.at(-1) ?? null;
}

export function isBelow(trace: Trace, ancestor: Trace): boolean {
  return trace.path[ancestor.path.length] === ancestor.number;
}

export function standingOutcome(report: Report | null): ValidationOutcome | null {
  return report?.validations.at(-1)?.outcome ?? null;
}

export function hasPassed({ report }: Trace): boolean {
  return standingOutcome(report) === "passed";
}

export function mayRead(trace: Trace, item: ContextItem): boolean {
  return item.trace === trace.number || trace.given_refs.includes(item.ref_id);
}
