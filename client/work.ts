import type { NextAction } from "@/server/features/traces/wire";
import type { Issue } from "@/server/protocol/request-error";
import { hasCode } from "./error";
import type { PollOptions } from "./poll";
import type { Child, NewChild, Report, Ruling, Trace, TraceCalls } from "./traces";

/** The report that the server has just refused, and why. */
export type Correction = { attempt: number; report: Report; faults: Issue[]; message: string };

/**
 * Does one attempt at a trace's task. `trace.feedback` says why the attempt before it came back. After a faulty
 * report it is asked again with `trace.correction`, so that it can mend the report without doing the work twice.
 */
export type Work<Given = Trace> = (
  trace: Given & { correction: Correction | null },
) => Report | Promise<Report>;
export type WorkOptions = PollOptions<Trace>;

/** The faults go into `feedback` too, which is what most code passes on to its model. */
function withCorrection(trace: Trace, correction: Correction | null) {
  if (!correction) return { ...trace, correction };
  const faults = correction.faults.map(({ path, message }) => `${path.join(".")}: ${message}`);
  const earlier = trace.feedback ? [trace.feedback.reason, ...trace.feedback.issues] : [];
  const feedback = { reason: correction.message, issues: [...new Set([...faults, ...earlier])] };
  return { ...trace, correction, feedback };
}

/** Each of these reads the trace before it acts, so code that runs twice does nothing twice. */
export function workCalls(traces: TraceCalls, withToken: (token: string) => TraceCalls) {
  /** Another copy of the caller, or a person, may have moved the trace since it was read. */
  async function unlessMoved(seen: Trace, call: Promise<unknown>, { signal }: WorkOptions): Promise<Trace> {
    const refusal = await call.then(
      () => null,
      (error) => (hasCode(error, "not_allowed", "stale") ? error : Promise.reject(error)),
    );
    const now = await traces.getTrace(seen.id, {}, { signal });
    if (refusal && !now.waiting && now.status === seen.status && now.attempt === seen.attempt) throw refusal;
    return now;
  }

  async function attend(start: Trace | string, work: Work, reporter: TraceCalls, options: WorkOptions) {
    let trace = await traces.waitForTrace(start, options);
    // A report that a parked run refused is kept until the run goes on.
    let done: { attempt: number; report: Report } | undefined;
    let refused: Correction | undefined;
    while (trace.status === "running" && !trace.waiting) {
      const { id, attempt, corrections_left } = trace;
      if (done?.attempt !== attempt) {
        const correction = refused?.attempt === attempt ? refused : null;
        done = { attempt, report: await work(withCorrection(trace, correction)) };
      }
      try {
        trace = await unlessMoved(trace, reporter.report(id, done, { signal: options.signal }), options);
      } catch (error) {
        if (!hasCode(error, "bad_input")) throw error;
        trace = await traces.getTrace(id, {}, { signal: options.signal });
        // Only a fault that the server counted is tried again, so its corrections bound this loop.
        const isUnmoved = trace.status === "running" && trace.attempt === attempt;
        if (isUnmoved && trace.corrections_left === corrections_left) throw error;
        refused = { ...done, faults: error.issues, message: error.message };
        done = undefined;
      }
      trace = await traces.waitForTrace(trace, options);
    }
    return trace;
  }

  async function resume(parentId: string, child: Trace, options: WorkOptions): Promise<Trace> {
    const call = { signal: options.signal };
    const isResume = ({ kind, child_trace_id }: NextAction) =>
      kind === "resume" && child_trace_id === child.id;
    // The trace lists only its first actions.
    const action =
      (await traces.getTrace(parentId, {}, call)).next_actions.find(isResume) ??
      (await traces.getProtocolState(parentId, call)).next_actions.find(isResume);
    if (!action) return traces.getTrace(child.id, {}, call);
    return unlessMoved(child, traces.takeAction(parentId, { action_id: action.id }, call), options);
  }

  return {
    /** Works and reports while the trace is running, and answers once its report has an outcome. */
    runTrace: (id: string, work: Work, options: WorkOptions = {}) => attend(id, work, traces, options),

    /**
     * Delegates one brief, or finds it again, and has `work` do it unless it is reported already. A child that
     * was sent back is resumed. Answers with the child once it is validated, for `reviewChild`.
     */
    async runChild(
      parentId: string,
      child: NewChild & { external_id: string },
      work: Work<Child>,
      options: WorkOptions = {},
    ): Promise<Trace> {
      const [made] = (await traces.delegate(parentId, [child], { signal: options.signal })) as [Child];
      const { token, ...found } = made;
      const start = found.status === "revision_requested" ? await resume(parentId, found, options) : found;
      return attend(start, (trace) => work({ ...trace, token }), withToken(token), options);
    },

    /** Reviews the attempt that you read, unless it is reviewed already. Answers with the child as it is then. */
    async reviewChild(
      child: Trace,
      ruling: Ruling,
      options: Pick<WorkOptions, "signal"> = {},
    ): Promise<Trace> {
      if (child.status !== "awaiting_review" || !child.parent_trace_id) return child;
      const body = { ...ruling, child_trace_id: child.id, attempt: child.attempt };
      return unlessMoved(child, traces.review(child.parent_trace_id, body, options), options);
    },
  };
}
