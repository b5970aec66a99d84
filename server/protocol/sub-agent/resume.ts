import type { DecisionContext } from "@/server/protocol/decision-context";
import { ROOT } from "@/server/protocol/ids";
import { refuse } from "@/server/protocol/request-error";
import { refuseInState, runningTrace } from "@/server/protocol/trace/guards";
import { type Trace, traceAt } from "@/server/protocol/trace/state";

export function requireSubAgent(context: DecisionContext, number: number): Trace {
  const trace = traceAt(context.state, number);
  if (!trace.sub_agent) refuse("This trace is no sub-agent of a coding agent.");
  return trace;
}

/** What a person has ended stays ended. */
function mayGoOn({ sub_agent, status, reviews, stopped_attempt }: Trace): boolean {
  const wasEnded =
    stopped_attempt !== null ||
    reviews.some(({ decision, by }) => decision === "FAIL" && by.kind === "person");
  return Boolean(sub_agent) && !wasEnded && ["accepted", "failed", "recorded"].includes(status);
}

/** The trace, running. A parent can hand a sub-agent more work, and word of one can come late, so it and those above it open again. */
export function resumeSubAgent(context: DecisionContext, number: number, wanted: string): Trace {
  runningTrace(context, ROOT, wanted);
  const line = [...traceAt(context.state, number).path, number].map((each) => traceAt(context.state, each));
  for (const trace of line) {
    if (trace.status === "running") continue;
    if (!mayGoOn(trace)) refuseInState(context, trace, wanted);
    context.emit({ type: "sub_agent_resumed", trace: trace.number });
  }
  return traceAt(context.state, number);
}
