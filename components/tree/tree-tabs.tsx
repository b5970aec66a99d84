import { ArrowLeft } from "lucide-react";
import { lazy, type ReactNode, Suspense, useCallback } from "react";
import { EventList } from "@/components/timeline/event-list";
import { Scrubber } from "@/components/timeline/scrubber";
import { TracePanel } from "@/components/trace/panel";
import { Button } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { useIsPhone } from "@/components/ui/layout";
import { Loading } from "@/components/ui/states";
import type { Tab } from "@/components/ui/tabs";
import { FRESH_WORK_VIEW, useWorkView } from "@/components/work/address";
import type { RunView } from "@/server/features/runs/wire";
import { pastSequence, useTreeView } from "./address";
import { Matches } from "./matches";
import { TreeToolbar } from "./toolbar";
import { TraceTree } from "./trace-tree";

const Graph = lazy(() => import("@/components/graph/graph"));

export function treeTabs(run: RunView): Tab[] {
  return [
    { id: "tasks", label: "Tasks", count: Math.max(run.trace_count - 1, 0), content: <TasksTab run={run} /> },
    { id: "graph", label: "Graph", content: <GraphTab run={run} /> },
    { id: "timeline", label: "Timeline", content: <TimelineTab run={run} /> },
  ];
}

function useTree(run: RunView) {
  const [view, setView] = useTreeView();
  const [, setWorkView] = useWorkView();
  const phone = useIsPhone();
  const onSelect = useCallback(
    (trace: string) => {
      void setWorkView(FRESH_WORK_VIEW);
      void setView({ trace }, { history: phone ? "push" : "replace" });
    },
    [setView, setWorkView, phone],
  );
  const tree = { run, onSelect, at: pastSequence(view.at, run), selectedId: view.trace };
  const back = (label: string, className?: string) => (
    <Button
      variant="ghost"
      icon={ArrowLeft}
      className={cn("ml-1 self-start", className)}
      onClick={() => setView({ trace: null, part: null })}
    >
      {label}
    </Button>
  );
  return { view, phone, tree, back };
}

type PanesProps = { main: ReactNode; side: ReactNode; wide?: boolean; sideOnly?: boolean };

/** Side by side; on a phone, one at a time. */
function Panes({ main, side, wide, sideOnly }: PanesProps) {
  return (
    <div className="flex @3xl:flex-row flex-col md:absolute md:inset-0">
      <div
        className={cn(
          "@container flex min-h-0 min-w-0 flex-1 flex-col max-md:h-[59dvh] max-md:flex-none",
          sideOnly && "max-md:hidden",
        )}
      >
        {main}
      </div>
      {side && (
        <div
          className={cn(
            "flex min-h-0 min-w-0 flex-col @max-3xl:md:flex-1 @max-3xl:md:border-t @3xl:border-l",
            wide ? "@3xl:w-[55%]" : "@3xl:w-[45%]",
          )}
        >
          {side}
        </div>
      )}
    </div>
  );
}

function TasksTab({ run }: { run: RunView }) {
  const { view, phone, tree, back } = useTree(run);
  const search = view.find.trim().slice(0, 300);
  const shown = view.trace ?? (phone ? null : run.root_trace_id);
  return (
    <Panes
      wide
      sideOnly={view.trace !== null}
      main={
        <>
          <TreeToolbar />
          <div className="flex min-h-0 flex-1 flex-col">
            {search || view.show ? (
              <Matches {...tree} search={search} filter={view.show} />
            ) : (
              <TraceTree {...tree} selectedId={shown} />
            )}
          </div>
          <Scrubber run={run} />
        </>
      }
      side={
        shown && (
          <>
            {back("All tasks", "md:hidden")}
            <TracePanel run={run} traceId={shown} onSelect={tree.onSelect} />
          </>
        )
      }
    />
  );
}

function GraphTab({ run }: { run: RunView }) {
  const { view, tree, back } = useTree(run);
  return (
    <Panes
      sideOnly={view.trace !== null}
      main={
        <>
          <Suspense fallback={<Loading className="flex-1" />}>
            <Graph {...tree} />
          </Suspense>
          <Scrubber run={run} />
        </>
      }
      side={
        view.trace && (
          <>
            {back("Whole graph", "md:mt-1 md:-mb-2 md:ml-3 md:h-7")}
            <TracePanel run={run} traceId={view.trace} onSelect={tree.onSelect} />
          </>
        )
      }
    />
  );
}

function TimelineTab({ run }: { run: RunView }) {
  const { phone, tree } = useTree(run);
  const events = <EventList run={run} />;
  return (
    <Panes
      wide
      main={
        <>
          <TraceTree {...tree} />
          {phone && <div className="flex flex-1 flex-col border-t-4">{events}</div>}
          <Scrubber run={run} />
        </>
      }
      side={!phone && events}
    />
  );
}
