import { useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTRPC } from "@/components/api/trpc";
import { ItemHeader } from "@/components/escalation/item-header";
import { announceDecision } from "@/components/plan/announce";
import { Workbench } from "@/components/plan/workbench";
import { RunHeader } from "@/components/run/run-header";
import { useCommands } from "@/components/shell/commands";
import { Button } from "@/components/ui/button";
import { Loading } from "@/components/ui/states";
import type { InboxItem } from "@/server/features/escalation/wire/inbox";
import { isAboutResult } from "./about-result";
import { TaskDetail } from "./task-detail";

type Props = {
  runId: string;
  itemId?: string;
  /** Missing once the item has left the list. */
  item?: InboxItem;
  onBack: () => void;
  /** The item is dealt with: go on to the next. */
  onDone: () => void;
};

/** The pane beside the list. */
export function ItemDetail({ runId, itemId, item, onBack, onDone }: Props) {
  const router = useRouter();
  const read = useQuery(useTRPC().inbox.get.queryOptions({ id: itemId ?? "" }, { enabled: !!itemId }));
  const about = item ?? read.data;
  const onResult = isAboutResult(about);
  const run = useQuery(useTRPC().runs.get.queryOptions({ id: runId }, { enabled: onResult }));
  // Observed work is decided beside its evidence, and not in the root's panel.
  const traceId = onResult && run.data?.checkout ? null : about?.trace_id;
  const openRun = () => router.push(`/runs/${runId}${traceId ? `?trace=${traceId}` : ""}`);
  useCommands("Lists", [
    { label: "Open the run's page", keys: "o", run: openRun },
    { label: "Back to the list", keys: "Escape", run: onBack },
  ]);
  const back = (className: string) => (
    <Button variant="ghost" icon={ArrowLeft} className={className} onClick={onBack}>
      Inbox
    </Button>
  );
  if ((!item && read.isLoading) || (onResult && run.isLoading && !run.isFetched)) return <Loading />;
  if (itemId && traceId)
    return (
      <TaskDetail
        key={itemId}
        runId={runId}
        traceId={traceId}
        escalation={<ItemHeader id={itemId} known={item} />}
        back={back("md:hidden")}
        onOpenRun={openRun}
        onDone={onDone}
      />
    );
  return (
    <Workbench
      key={runId}
      runId={runId}
      onDecided={(result) => {
        announceDecision(result, openRun);
        onDone();
      }}
      onVerdict={onDone}
      header={(run) => (
        <>
          {back("-mb-3 ml-1 self-start md:hidden")}
          <RunHeader run={run} linked>
            {itemId && <ItemHeader id={itemId} known={item} />}
          </RunHeader>
        </>
      )}
    />
  );
}
