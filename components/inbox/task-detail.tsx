import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { TracePanel } from "@/components/trace/panel";
import { Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/states";
import type { RunView } from "@/server/features/runs/wire";

type Props = {
  traceId: string;
  escalation: ReactNode;
  back: ReactNode;
  onOpenRun: () => void;
  onDone: () => void;
};

/** An item about one task: the same panel as on the run's page. */
export function TaskDetail({ runId, ...props }: Props & { runId: string }) {
  const query = useQuery(useTRPC().runs.get.queryOptions({ id: runId }, { refetchOnMount: "always" }));
  return <Loaded query={query}>{(run) => <Detail run={run} {...props} />}</Loaded>;
}

function Detail({ run, traceId, escalation, back, onOpenRun, onDone }: Props & { run: RunView }) {
  const [shown, setShown] = useState(traceId);
  const away = shown !== traceId;
  return (
    <>
      <div className="flex shrink-0 items-center justify-between border-b px-1 md:h-10 md:px-4">
        {back}
        {away && (
          <Button size="sm" onClick={() => setShown(traceId)}>
            Back to the item's task
          </Button>
        )}
        <Button variant="ghost" keys="o" className="ml-auto h-7 px-2" onClick={onOpenRun}>
          Show in the tree
        </Button>
      </div>
      <TracePanel
        alone
        run={run}
        traceId={shown}
        onSelect={setShown}
        onDecided={away ? () => setShown(traceId) : onDone}
      >
        {!away && escalation}
      </TracePanel>
    </>
  );
}
