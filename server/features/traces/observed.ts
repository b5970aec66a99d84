import type { App } from "@/server/engine/app";
import { ROOT } from "@/server/protocol/ids";
import type { Run } from "@/server/protocol/run/state";
import type { Trace } from "@/server/protocol/trace/state";
import { reportsOf } from "@/server/protocol/trace/state";
import type { OnChange } from "@/server/protocol/work/comments";
import type { Evidence } from "@/server/protocol/work/evidence";
import { workOf } from "@/server/protocol/work/state";

/** What a trace's attempt changed, with its verdicts: the whole work for the root, and a sub-agent's own change. */
export function observedAttempts(run: Run, trace: Trace) {
  if (trace.number === ROOT) return workOf(run).attempts;
  return reportsOf(trace).flatMap(({ attempt, observed, validations }) =>
    observed ? { ...observed, attempt, verdicts: validations } : [],
  );
}

/** The change that comments on this attempt are on. */
export async function commentedChange(
  app: App,
  run: Run,
  trace: Trace,
  { attempt, comments }: { attempt: number; comments?: unknown[] | null },
): Promise<OnChange> {
  const body =
    comments?.length && observedAttempts(run, trace).find((each) => each.attempt === attempt)?.evidence;
  return { evidence: body ? await app.bodies.read<Evidence>(run.id, body) : null };
}
