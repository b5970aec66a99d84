import { useQuery } from "@tanstack/react-query";
import { lazy } from "react";
import { trpcClient } from "@/components/api/trpc";
import { Documents } from "@/components/pipeline/documents";
import { treeKey } from "@/components/tree/live";
import { treeTabs } from "@/components/tree/tree-tabs";
import type { Tab } from "@/components/ui/tabs";
import { hasWork } from "@/components/work/reading";
import type { RunView } from "@/server/features/runs/wire";
import type { WorkView } from "@/server/features/work/wire";
import { Activity } from "./activity";

const WorkTab = lazy(() => import("@/components/work/work-tab"));

/** Whether the run's agents have written any document. Once they have, it is not asked again. */
export function useHasDocuments(run: RunView | undefined) {
  return useQuery({
    queryKey: run ? treeKey(run, "has documents") : [["tree"]],
    queryFn: async () =>
      (await trpcClient.runs.documents.query({ id: run?.id ?? "", limit: 1 })).items.length > 0,
    enabled: !!run && run.scope !== "plan",
    staleTime: ({ state }) => (state.data ? "static" : 0),
  });
}

/** A run with a checkout does, unless a plan is being settled, or only its tasks have anything to show yet. */
function leadsWithWork(run: RunView, work: WorkView | undefined): boolean {
  if (!run.checkout || (run.phase !== "build" && run.phase !== "done")) return false;
  return !!work?.attempts.length || !!run.attention || run.trace_count <= 1;
}

/** All of a run's tabs, in the order of its work, and the one that its page opens on. */
export function runTabs(
  run: RunView,
  planTabs: Tab[],
  hasDocuments: boolean,
  work: WorkView | undefined,
): { tabs: Tab[]; opening?: string } {
  const first = planTabs[0]?.id;
  if (run.scope === "plan") {
    const activity = { id: "activity", label: "Activity", content: <Activity runId={run.id} /> };
    return { tabs: [...planTabs, activity], opening: first };
  }
  const workTabs = hasWork(run) ? [{ id: "work", label: "Work", content: <WorkTab />, flows: true }] : [];
  const tabs = [...planTabs, ...workTabs, ...treeTabs(run)];
  if (hasDocuments || run.builtin === "all")
    tabs.push({ id: "documents", label: "Documents", content: <Documents run={run} /> });

  const address = new URLSearchParams(location.search);
  const linked = ["trace", "at", "show", "find"].some((key) => address.has(key));
  if (!linked && leadsWithWork(run, work)) return { tabs, opening: "work" };
  if (run.status === "completed" && hasDocuments && !linked) return { tabs, opening: "documents" };
  // The plan leads before there are tasks, and while a new one needs a person.
  const builds =
    run.phase === "build" || run.scope === "tasks" || (run.trace_count > 1 && (linked || !run.attention));
  return { tabs, opening: builds ? "tasks" : first };
}
