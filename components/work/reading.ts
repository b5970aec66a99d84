import { useQuery } from "@tanstack/react-query";
import { parseAsInteger, useQueryStates } from "nuqs";
import { useState } from "react";
import { IMMUTABLE, trpcClient, useTRPC } from "@/components/api/trpc";
import { mayDecide } from "@/components/trace/rights";
import type { RunView } from "@/server/features/runs/wire";
import type { WorkView } from "@/server/features/work/wire";
import type { Attempt } from "@/server/protocol/work/records";

/** What the address holds about one run's work. */
export const WORK_VIEW = { attempt: parseAsInteger };

export const hasWork = (run: RunView) => run.scope === "full" || run.checkout !== null;

export function useWork(run: RunView | undefined) {
  const enabled = !!run && hasWork(run);
  return useQuery(useTRPC().work.get.queryOptions({ id: run?.id ?? "" }, { enabled, staleTime: 0 }));
}

/** Evidence can be megabytes, so it is read again for a new verdict, and not at every event. */
function useEvidence(id: string, shown: Attempt | undefined, enabled: boolean) {
  const attempt = shown?.attempt ?? 0;
  return useQuery({
    ...IMMUTABLE,
    queryKey: [["evidence"], {}, id, attempt, shown?.verdicts.length],
    queryFn: () => trpcClient.work.evidence.query({ id, attempt }),
    placeholderData: (earlier) => (earlier?.attempt === attempt ? earlier : undefined),
    enabled: enabled && !!shown,
    gcTime: 60_000,
  });
}

export type WorkReading = ReturnType<typeof useWorkReading>;

/** The attempt on screen. For someone who may sign, a later one takes its place only by their own act. */
export function useWorkReading(run: RunView, work: WorkView | undefined, inView: boolean) {
  const [view, setView] = useQueryStates(WORK_VIEW);
  const latest = work?.attempts.at(-1);
  const [seen, setSeen] = useState<number>();
  if (latest && seen === undefined && inView) setSeen(latest.attempt);

  const numbered = (number?: number | null) => work?.attempts.find(({ attempt }) => attempt === number);
  const current = (mayDecide(run) && numbered(seen)) || latest;
  const shown = numbered(view.attempt) ?? current;
  return {
    work,
    shown,
    latest,
    /** The latest attempt came while the person was reading. */
    behind: current !== latest,
    evidence: useEvidence(run.id, shown, inView),
    show(attempt: number) {
      const isLatest = attempt === latest?.attempt;
      if (isLatest) setSeen(attempt);
      void setView({ attempt: isLatest ? null : attempt });
    },
  };
}
