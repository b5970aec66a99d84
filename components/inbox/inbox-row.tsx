import { CircleCheck, ListTree } from "lucide-react";
import { isOpenOutage, whatIsHeld } from "@/components/escalation/sharing";
import { reasonLook } from "@/components/run/looks";
import { useMe } from "@/components/shell/session";
import { Status } from "@/components/ui/badge";
import { Time } from "@/components/ui/time";
import { type InboxItem, itemPath } from "@/server/features/escalation/wire/inbox";
import { isAboutResult } from "./about-result";
import { groupOf } from "./by-run";

export function InboxRow({
  item,
  previous,
  selected,
  folded,
  onOpen,
}: {
  item: InboxItem;
  previous: InboxItem | undefined;
  selected: boolean;
  /** In this list, one row stands for a whole outage. */
  folded: boolean;
  onOpen: (byKey: boolean) => void;
}) {
  const reason = reasonLook(item);
  const note = item.snoozed_until ? "Snoozed" : item.acknowledged_at && item.alarm && "Acknowledged";
  const look = note && !item.closed_at ? { ...reason, label: `${reason.label} · ${note}` } : reason;
  const owner = item.owner?.id === useMe().id ? "You" : item.owner?.name;
  const person = item.closed_at ? item.closed_by : owner;
  // The detail of a task's item opens with the task's title.
  const standsForAll = folded && isOpenOutage(item);
  const task =
    !standsForAll &&
    item.trace_id &&
    (/^“(.+)” (?:has|was) /.exec(item.detail)?.[1] ?? (!isAboutResult(item) && item.detail));
  const opensGroup = task && (!previous || groupOf(previous) !== groupOf(item));
  return (
    <li className="border-b">
      {opensGroup && (
        <p className="flex h-7 items-center gap-1.5 border-b bg-panel px-4 text-muted text-xs">
          <ListTree aria-hidden className="size-3.5 shrink-0" />
          <span className="truncate">{item.run_title}</span>
        </p>
      )}
      <a
        href={itemPath(item)}
        data-item={item.id}
        data-task={task ? "" : undefined}
        aria-current={selected || undefined}
        onClick={(event) => {
          if (event.metaKey || event.ctrlKey || event.shiftKey) return;
          event.preventDefault();
          onOpen(event.detail === 0);
        }}
        className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-3 gap-y-0.5 px-4 py-2.5 -outline-offset-2 hover:bg-hover aria-[current]:bg-accent-soft data-task:pl-9 md:py-2"
      >
        <span className="col-span-2 truncate font-medium">
          {standsForAll ? whatIsHeld(item) : task || item.run_title}
        </span>
        <Status
          {...(item.closed_at ? { ...look, tone: "neutral", icon: CircleCheck } : look)}
          className={`text-xs ${item.alarm && !item.closed_at ? "text-danger" : "text-muted"}`}
        />
        <span className="flex gap-1.5 text-muted text-xs">
          {person && <span className="max-w-20 truncate">{person}</span>}
          {person && "·"}
          <Time plain at={item.closed_at ?? item.opened_at} />
        </span>
      </a>
    </li>
  );
}
