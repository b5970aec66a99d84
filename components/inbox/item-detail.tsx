import { ArrowLeft } from "lucide-react";
import { useRouter } from "next/navigation";
import { ItemHeader } from "@/components/escalation/item-header";
import { announceDecision } from "@/components/plan/announce";
import { Workbench } from "@/components/plan/workbench";
import { RunHeader } from "@/components/run/run-header";
import { useCommands } from "@/components/shell/commands";
import { Button } from "@/components/ui/button";
import type { InboxItem } from "@/server/protocol/wire/inbox";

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
  const openRun = () => router.push(`/runs/${runId}`);
  useCommands("Lists", [
    { label: "Open the run's page", keys: "o", run: openRun },
    { label: "Back to the list", keys: "Escape", run: onBack },
  ]);
  return (
    <Workbench
      key={runId}
      runId={runId}
      onDecided={(result) => {
        announceDecision(result, openRun);
        onDone();
      }}
      header={(run) => (
        <>
          <Button
            variant="ghost"
            icon={ArrowLeft}
            className="-mb-3 ml-1 self-start md:hidden"
            onClick={onBack}
          >
            Inbox
          </Button>
          <RunHeader run={run} linked>
            {itemId && <ItemHeader id={itemId} known={item} />}
          </RunHeader>
        </>
      )}
    />
  );
}
