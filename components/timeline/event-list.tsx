import { useQuery } from "@tanstack/react-query";
import { memo, useCallback, useLayoutEffect, useRef, useState } from "react";
import { useTimeout } from "usehooks-ts";
import { IMMUTABLE, useTRPC } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { ACTOR_ICONS } from "@/components/trace/looks";
import { pastSequence, useTreeView } from "@/components/tree/address";
import { CLIPPED, PendingRow, ROW_STYLE, RowList } from "@/components/tree/row-list";
import { useRowWindow } from "@/components/tree/row-window";
import { cn } from "@/components/ui/cn";
import { ErrorState } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import type { RunView } from "@/server/features/runs/wire";
import { type EventLine, useEvents } from "./events";

/** Every event of the run, oldest first. Choosing one shows the tree as that event left it. */
export function EventList({ run }: { run: RunView }) {
  const [view, setView] = useTreeView();
  const at = pastSequence(view.at, run);
  const current = at ?? run.sequence;
  const window = useRowWindow(run.sequence);
  const [placed, setPlaced] = useState(false);
  const [first = 0, last = 0] = placed ? [window.rows[0], window.rows.at(-1)] : [current - 1, current - 1];
  const { events, failed } = useEvents(run, first + 1, last + 1);

  // The list follows the scrubber, and new events only for someone who is at its end.
  const before = useRef({ at, current, inView: true, pageRows: 0 });
  useLayoutEffect(() => {
    const was = before.current;
    const moved = current !== was.current || window.pageRows !== was.pageRows;
    const follows = at !== was.at || (moved && was.inView);
    if (follows) window.bringIntoView(current - 1);
    before.current = {
      at,
      current,
      pageRows: window.pageRows,
      inView: follows || window.isInView(current - 1),
    };
    setPlaced(true);
  });

  const { sequence: latest } = run;
  const choose = useCallback(
    ({ sequence, trace_id }: Pick<EventLine, "sequence" | "trace_id">) =>
      void setView((view) => ({ at: sequence < latest ? sequence : null, trace: trace_id ?? view.trace })),
    [setView, latest],
  );
  return (
    <>
      <RowList
        role="listbox"
        label="Events"
        window={window}
        active={current - 1}
        activeId={events.has(current) && window.rows.includes(current - 1) ? `event-${current}` : undefined}
        onMove={(row) => choose(events.get(row + 1) ?? { sequence: row + 1, trace_id: null })}
      >
        {(row) => {
          const event = events.get(row + 1);
          if (!event) return <PendingRow role="option" />;
          const standing = Math.sign(event.sequence - current);
          return <EventRow event={event} standing={standing} onChoose={choose} />;
        }}
      </RowList>
      {failed && <ErrorState error={failed.error} retry={failed.refetch} />}
    </>
  );
}

type RowProps = {
  event: EventLine;
  /** Before the scrubber (-1), at it (0) or after it (1). */
  standing: number;
  onChoose: (event: EventLine) => void;
};

const EventRow = memo(function EventRow({ event, standing, onChoose }: RowProps) {
  const { sequence, actor, summary, note, trace_id } = event;
  const Icon = ACTOR_ICONS[actor.kind];
  const option = { role: "option", "aria-selected": standing === 0, onClick: () => onChoose(event) };
  return (
    <div
      {...option}
      id={`event-${sequence}`}
      className={cn(ROW_STYLE, "gap-2.5 pl-2", standing > 0 && "text-muted")}
    >
      <span className="min-w-7 shrink-0 text-right font-mono text-muted text-xs">{sequence}</span>
      <Icon role="img" aria-label={actor.kind} className="size-3.5 shrink-0 text-muted" />
      <span className="flex min-w-0 flex-1 max-md:flex-col md:items-center md:gap-2.5">
        <span className={cn(CLIPPED, "md:flex-1")} title={note ?? undefined}>
          <strong>{reveal(actor.name)}</strong> {summary}
          {note && <span className="text-muted">: {reveal(note)}</span>}
        </span>
        {trace_id && <TraceTitle id={trace_id} />}
      </span>
      <Time
        plain
        at={event.created_at}
        className="w-17 shrink-0 text-right text-muted text-xs max-lg:hidden"
      />
    </div>
  );
});

/** Asked for once the row has rested on screen. */
function TraceTitle({ id }: { id: string }) {
  const [rested, setRested] = useState(false);
  useTimeout(() => setRested(true), 200);
  const { data } = useQuery(
    useTRPC().traces.children.queryOptions(
      { id, limit: 1 },
      { ...IMMUTABLE, gcTime: 30_000, enabled: rested },
    ),
  );
  return (
    <span title={data?.parent.title} className={cn(CLIPPED, "h-4 shrink-0 text-muted text-xs md:w-[35%]")}>
      {reveal(data?.parent.title ?? "")}
    </span>
  );
}
