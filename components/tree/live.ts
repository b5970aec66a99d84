import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import type { RunView } from "@/server/features/runs/wire";

/** What leaves the screen is soon forgotten, so memory follows the screen and not the run. */
export const LIVE = { staleTime: 0, gcTime: 15_000 } as const;

/** The key of a hand-written query about the run's tree. Live updates find it by its root trace's id. */
export function treeKey(run: RunView, ...parts: unknown[]) {
  return [["tree"], { input: { id: run.root_trace_id } }, ...parts];
}

export function useTrace(id: string | null) {
  return useQuery(useTRPC().traces.get.queryOptions({ id: id ?? "" }, { ...LIVE, enabled: id !== null }));
}
