import { keepPreviousData, useInfiniteQuery, useQueryClient } from "@tanstack/react-query";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useCallback, useEffect, useState } from "react";
import { refresh, touchedBy } from "@/components/api/query-client";
import { PAGED, useTRPC } from "@/components/api/trpc";
import { VIEW } from "@/components/plan/context";
import { TREE_VIEW } from "@/components/tree/address";
import { useSteadyRows } from "@/components/ui/arrivals";
import { useIsPhone } from "@/components/ui/layout";
import type { InboxItem } from "@/server/features/escalation/wire/inbox";
import { byRun } from "./by-run";

const ADDRESS = {
  view: parseAsStringLiteral(["mine", "all", "done"]).withDefault("all"),
  q: parseAsString.withDefault(""),
  item: parseAsString,
  run: parseAsString,
  ...VIEW,
  ...TREE_VIEW,
};

/** Another item starts on its own first tab. Only the layout of diffs carries over. */
const FRESH_VIEW = Object.fromEntries(
  Object.keys({ ...VIEW, ...TREE_VIEW }).flatMap((key) => (key === "layout" ? [] : [[key, null]])),
);

/** The inbox's rows and selection, both held in the address. */
export function useInbox() {
  const client = useQueryClient();
  const phone = useIsPhone();
  const [address, setAddress] = useQueryStates(ADDRESS);
  const input = { view: address.view, search: address.q.trim() || undefined };
  const query = useInfiniteQuery(
    useTRPC().inbox.list.infiniteQueryOptions(input, { ...PAGED, placeholderData: keepPreviousData }),
  );
  const items = query.data?.pages.flatMap((page) => page.items) ?? [];
  const filters = JSON.stringify(input);
  const steady = useSteadyRows(
    { ...query, data: { pages: [{ items: address.view === "done" ? items : byRun(items) }] } },
    filters,
  );
  // Until the list is fetched again, it still holds what was just decided.
  const [decided, setDecided] = useState<string[]>([]);
  const rows = steady.rows.filter(({ id }) => !decided.includes(id));

  // The first row opens by itself and stays open. That is kept out of the address until the person turns to a
  // tab, because rewriting the address cancels any link that they have just followed.
  const [opened, setOpened] = useState<{ filters: string; item: InboxItem } | null>(null);
  const first = phone || query.isPlaceholderData || (query.isStale && query.isFetching) ? undefined : rows[0];
  if (opened && (address.run || opened.filters !== filters)) setOpened(null);
  else if (!opened && !address.run && first) setOpened({ filters, item: first });
  const turned =
    address.tab ?? address.part ?? address.trace ?? address.path ?? address.attempt ?? address.since;
  useEffect(() => {
    if (opened && !address.run && turned) void setAddress({ item: opened.item.id, run: opened.item.run_id });
  }, [opened, address.run, turned, setAddress]);

  const [itemId, runId] = [address.item ?? opened?.item.id, address.run ?? opened?.item.run_id];
  const selected =
    rows.find(({ id }) => id === itemId) ??
    rows.find(({ run_id, trace_id }) => run_id === runId && !trace_id);
  const select = (item: InboxItem | undefined, history: "push" | "replace" = "replace") => {
    if (!item) setOpened(null);
    void setAddress({ ...FRESH_VIEW, item: item?.id ?? null, run: item?.run_id ?? null }, { history });
  };

  // A row can leave the list while it is open. Its place is remembered, so the queue goes on from there.
  const [at, setAt] = useState(0);
  if (selected && rows.indexOf(selected) !== at) setAt(rows.indexOf(selected));
  const [before, after] = [rows[at - 1], rows[selected ? at + 1 : at]];
  return {
    ...steady,
    rows,
    query,
    selected,
    select,
    view: address.view,
    search: address.q,
    runId: runId ?? selected?.run_id,
    itemId: selected?.id ?? itemId,
    setView: (view: typeof address.view) => setAddress({ ...FRESH_VIEW, view, item: null, run: null }),
    setSearch: useCallback(
      (q: string) => void setAddress({ ...FRESH_VIEW, q, item: null, run: null }),
      [setAddress],
    ),
    /** Selects the row before or after, and returns it. */
    step(by: 1 | -1): InboxItem | undefined {
      const item = (by === 1 ? after : before) ?? selected ?? rows.at(-1);
      if (item && item !== selected) select(item);
      if (by === 1 && at + 3 >= rows.length && query.hasNextPage && !query.isFetching)
        void query.fetchNextPage();
      return item;
    },
    /** Leaves the item just decided, and returns the one that takes its place. */
    moveOn(): InboxItem | undefined {
      if (address.view === "done") return selected;
      const next = after ?? rows.findLast((row) => row !== selected);
      const id = selected?.id ?? "";
      setDecided((ids) => [...ids, id]);
      select(next);
      void refresh(client, touchedBy({ run_ids: [], inbox: true })).then(() =>
        setDecided((ids) => ids.filter((other) => other !== id)),
      );
      return next;
    },
  };
}
