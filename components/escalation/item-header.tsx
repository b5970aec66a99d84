import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useHasRole, useMe } from "@/components/shell/session";
import { Facts } from "@/components/ui/layout";
import { Time } from "@/components/ui/time";
import type { InboxItem } from "@/server/features/escalation/wire/inbox";
import type { RunView } from "@/server/features/runs/wire";
import { Deliveries } from "./deliveries";
import { ItemActions } from "./item-actions";
import { OutagePanel } from "./outage-panel";
import { isOpenOutage, sharers } from "./sharing";

/** Who holds an open item, until when, and where its alarm went. `known` is shown until it has been read. */
export function ItemHeader({ id, known }: { id: string; known?: InboxItem }) {
  const item = useQuery(useTRPC().inbox.get.queryOptions({ id })).data ?? known;
  return item && !item.closed_at ? <OpenItem key={id} item={item} /> : null;
}

/** The same, found from the run's page: the run's own item, or one task's. A read-only link sees neither. */
export function RunItemHeader({ run, traceId = null }: { run: RunView; traceId?: string | null }) {
  const enabled = useHasRole(run.project_id, "viewer");
  const query = useQuery(useTRPC().inbox.list.queryOptions({ run_id: run.id }, { enabled }));
  const item = query.data?.items.find(({ trace_id }) => trace_id === traceId);
  return item ? <ItemHeader id={item.id} known={item} /> : null;
}

function OpenItem({ item }: { item: InboxItem }) {
  const me = useMe();
  const mayAct = useHasRole(item.project_id, "reviewer");
  const owner = item.owner?.id === me.id ? "you" : (item.owner?.name ?? "nobody");
  const overdue = Date.parse(item.deadline) < Date.now();
  const due = item.snoozed_until
    ? "Snooze ends"
    : overdue
      ? "Overdue: due"
      : item.alarm && !item.acknowledged_at
        ? "Next alarm"
        : "Due";
  return (
    <section aria-label="Escalation" className="flex flex-col gap-1.5">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
        <Facts className="min-h-6">
          <span>
            {item.acknowledged_at ? "Acknowledged by" : "Assigned to"}{" "}
            <strong className="font-medium text-ink">{owner}</strong>
          </span>
          <span className={overdue ? "text-danger" : undefined}>
            {due} <Time at={item.deadline} />
          </span>
          {item.trace_id && item.shared_by > 1 && (
            <span>One alarm for {sharers(item, "item")} of this run</span>
          )}
        </Facts>
        {item.alarm && <Deliveries deliveries={item.deliveries} />}
        {mayAct && <ItemActions item={item} />}
      </div>
      {isOpenOutage(item) && <OutagePanel item={item} />}
    </section>
  );
}
