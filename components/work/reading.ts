import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { IMMUTABLE, trpcClient, useTRPC } from "@/components/api/trpc";
import { mayDecide } from "@/components/trace/rights";
import type { RunView } from "@/server/features/runs/wire";
import type { TraceView } from "@/server/features/traces/wire";
import type { WorkView } from "@/server/features/work/wire";
import { FRESH_WORK_VIEW, useWorkView } from "./address";

export const hasWork = (run: RunView) => run.scope === "full" || run.checkout !== null;

export function useWork(run: RunView | undefined) {
  const enabled = !!run && hasWork(run);
  return useQuery(useTRPC().work.get.queryOptions({ id: run?.id ?? "" }, { enabled, staleTime: 0 }));
}

/** `stamp` changes with the attempt's verdicts, and only then is it read again. */
export function useAttempt(id: string, trace_id: string, attempt: number | undefined, stamp?: unknown) {
  return useQuery({
    ...IMMUTABLE,
    queryKey: [["attempt"], {}, trace_id, attempt, stamp],
    queryFn: () => trpcClient.work.attempt.query({ id, trace_id, attempt: attempt ?? 0 }),
    placeholderData: (earlier) => (earlier?.attempt === attempt ? earlier : undefined),
    enabled: attempt !== undefined,
    gcTime: 60_000,
  });
}

export type AttemptReading = ReturnType<typeof useAttemptReading>;

/** The attempt on screen. For someone who may decide, a later one takes its place only by their own act. */
function useAttemptReading(run: RunView, traceId: string, stamps: Map<number, unknown>, inView: boolean) {
  const [view, setView] = useWorkView();
  const attempts = [...stamps.keys()];
  const latest = attempts.at(-1);
  const [seen, setSeen] = useState<number>();
  if (latest !== undefined && seen === undefined && inView) setSeen(latest);

  const listed = (number?: number | null) => attempts.find((attempt) => attempt === number);
  const current = (mayDecide(run) ? listed(seen) : undefined) ?? latest;
  const shown = listed(view.attempt) ?? current;
  return {
    runId: run.id,
    traceId,
    attempts,
    shown,
    latest,
    /** The latest attempt came while the person was reading. */
    behind: current !== latest,
    evidence: useAttempt(run.id, traceId, inView ? shown : undefined, stamps.get(shown ?? 0)),
    show(attempt: number) {
      if (attempt === latest) setSeen(attempt);
      void setView({ ...FRESH_WORK_VIEW, attempt: attempt === latest ? null : attempt });
    },
  };
}

export type WorkReading = ReturnType<typeof useWorkReading>;

export function useWorkReading(run: RunView, work: WorkView | undefined, inView: boolean) {
  const stamps = new Map(work?.attempts.map(({ attempt, verdicts }) => [attempt, verdicts.length]));
  return { work, ...useAttemptReading(run, run.root_trace_id, stamps, inView) };
}

/** A sub-agent's own change. Any other trace has no attempts here. */
export function useSubAgentReading(run: RunView, trace: TraceView): AttemptReading {
  const stamp = [trace.timeline.length, trace.validation, trace.task_report_validation?.validated_by.kind];
  const stamps = new Map(trace.sub_agent?.changes.map(({ attempt }) => [attempt, stamp]));
  return useAttemptReading(run, trace.id, stamps, true);
}
