import { CircleCheck } from "lucide-react";
import { reasonLook } from "@/components/run/looks";
import { Status } from "@/components/ui/badge";
import { Time } from "@/components/ui/time";
import type { InboxItem } from "@/server/protocol/wire/inbox";
import { itemHref } from "./links";

export function InboxRow({
  item,
  selected,
  onOpen,
}: {
  item: InboxItem;
  selected: boolean;
  onOpen: (byKey: boolean) => void;
}) {
  const look = reasonLook(item);
  const person = item.closed_at ? item.closed_by : item.owner?.name;
  return (
    <li className="border-b">
      <a
        href={itemHref(item)}
        data-item={item.id}
        aria-current={selected || undefined}
        onClick={(event) => {
          if (event.metaKey || event.ctrlKey || event.shiftKey) return;
          event.preventDefault();
          onOpen(event.detail === 0);
        }}
        className="grid grid-cols-[minmax(0,1fr)_auto] items-baseline gap-x-3 gap-y-0.5 px-4 py-2.5 -outline-offset-2 hover:bg-hover aria-[current]:bg-accent-soft md:py-2"
      >
        <span className="truncate font-medium">{item.run_title}</span>
        <Time plain at={item.closed_at ?? item.opened_at} className="text-right text-muted text-xs" />
        <Status
          {...(item.closed_at ? { ...look, tone: "neutral", icon: CircleCheck } : look)}
          className={`self-center text-xs ${item.alarm && !item.closed_at ? "text-danger" : "text-muted"}`}
        />
        <span className="max-w-28 truncate text-right text-muted text-xs">{person}</span>
      </a>
    </li>
  );
}
