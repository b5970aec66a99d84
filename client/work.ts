import type { NextAction } from "@/server/features/traces/wire";
import { hasCode } from "./error";
import type { PollOptions } from "./poll";
import type { Child, NewChild, Report, Ruling, Trace, TraceCalls } from "./traces";

/** Does one attempt at a trace's task. `trace.feedback` says why the attempt before it came back. */
export type Work<Given = Trace> = (trace: Given) => Report | Promise<Report>;
export type WorkOptions = PollOptions<Trace>;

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
    while (trace.status === "running" && !trace.waiting) {
      if (done?.attempt !== trace.attempt) done = { attempt: trace.attempt, report: await work(trace) };
      const reported = reporter.report(trace.id, done, { signal: options.signal });
      trace = await traces.waitForTrace(await unlessMoved(trace, reported, options), options);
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
