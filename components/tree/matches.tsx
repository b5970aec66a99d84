import { useInfiniteQuery } from "@tanstack/react-query";
import { CheckCheck, SearchX } from "lucide-react";
import { useEffect } from "react";
import { PAGED, trpcClient } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { reasonLook } from "@/components/run/looks";
import { Notice } from "@/components/ui/notice";
import { EmptyState, Loaded } from "@/components/ui/states";
import type { TraceRow } from "@/server/features/traces/wire";
import type { Page } from "@/server/protocol/paging";
import { hasEnded } from "@/server/protocol/run/state";
import { plural } from "@/server/protocol/text";
import type { Filter } from "./address";
import { LIVE, treeKey } from "./live";
import { RowList } from "./row-list";
import { useRowWindow } from "./row-window";
import { rowId, TraceLine } from "./trace-row";
import type { TreeProps } from "./trace-tree";

type Props = Omit<TreeProps, "at"> & { search: string; filter: Filter | null };

async function fetchMatches({ run, search, filter }: Props, cursor: string | null): Promise<Page<TraceRow>> {
  if (filter === "blocking")
    return { ...(await trpcClient.traces.blockers.query({ id: run.id })), next_cursor: null };
  const narrowed =
    filter === "open" || filter === "needs_person" ? { [filter]: true } : { status: filter ?? undefined };
  return trpcClient.traces.list.query({
    id: run.id,
    cursor,
    limit: 100,
    search: search || undefined,
    ...narrowed,
  });
}

/** The traces that a search or a filter finds, at any depth, in a flat list. */
export function Matches(props: Props) {
  const { run, search, filter } = props;
  const query = useInfiniteQuery({
    queryKey: treeKey(run, "matches", search, filter),
    queryFn: ({ pageParam }) => fetchMatches(props, pageParam),
    initialPageParam: null as string | null,
    ...PAGED,
    ...LIVE,
  });
  const blocking = filter === "blocking";
  const more = query.hasNextPage && !query.isFetching && !query.isError ? query.fetchNextPage : undefined;
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const traces = pages.flatMap(({ items }) => items);
        if (traces.length === 0 && !(blocking && run.attention)) return <NoMatch {...props} />;
        const found = `${query.hasNextPage ? "More than " : ""}${plural(traces.length, "task")}`;
        return (
          <>
            {blocking && run.attention && (
              <Notice
                {...reasonLook(run.attention)}
                title="The run itself waits for a person."
                className="m-2"
              >
                {reveal(run.attention.detail)}
              </Notice>
            )}
            <p role="status" className="px-4 py-2 text-muted text-xs">
              {blocking ? "What the run waits for: people first, then parents, models and agents." : found}
            </p>
            {traces.length > 0 && <MatchList {...props} traces={traces} more={more} />}
          </>
        );
      }}
    </Loaded>
  );
}

function MatchList(props: Props & { traces: TraceRow[]; more?: () => unknown }) {
  const { traces, more, filter, selectedId, onSelect } = props;
  const window = useRowWindow(traces.length);
  const atEnd = window.rows.at(-1) === traces.length - 1;
  useEffect(() => {
    if (atEnd) more?.();
  }, [atEnd, more]);
  const active = traces.findIndex(({ id }) => id === selectedId);
  return (
    <RowList
      role="listbox"
      label={filter === "blocking" ? "Blocking tasks" : "Matching tasks"}
      window={window}
      active={active < 0 ? undefined : active}
      activeId={selectedId && window.rows.includes(active) ? rowId(selectedId) : undefined}
      onMove={(row) => {
        window.bringIntoView(row);
        if (traces[row]) onSelect(traces[row].id);
      }}
    >
      {(row) =>
        traces[row] && (
          <TraceLine
            trace={traces[row]}
            selected={traces[row].id === selectedId}
            waiting={filter === "blocking"}
            onSelect={onSelect}
          />
        )
      }
    </RowList>
  );
}

function NoMatch({ run, search, filter }: Props) {
  if (filter === "blocking")
    return (
      <EmptyState icon={CheckCheck} title="No task is blocking this run">
        {hasEnded(run) ? "It has ended." : "Tasks start once its plan is approved."}
      </EmptyState>
    );
  return (
    <EmptyState icon={SearchX} title="No task matches">
      {search ? `No objective here mentions “${search}”.` : "No task is in that state now."} Clear the{" "}
      {search ? "search" : "filter"} to see the tree.
    </EmptyState>
  );
}
