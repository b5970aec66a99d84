import { keepPreviousData, useInfiniteQuery, useQueryClient } from "@tanstack/react-query";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useCallback, useEffect, useState } from "react";
import { refresh, touchedBy } from "@/components/api/query-client";
import { PAGED, useTRPC } from "@/components/api/trpc";
import { VIEW } from "@/components/plan/context";
import { useSteadyRows } from "@/components/ui/arrivals";
import { useIsPhone } from "@/components/ui/layout";
import type { InboxItem } from "@/server/protocol/wire/inbox";

const ADDRESS = {
  view: parseAsStringLiteral(["mine", "all", "done"]).withDefault("all"),
  q: parseAsString.withDefault(""),
  item: parseAsString,
  run: parseAsString,
  ...VIEW,
};

/** Another item starts on its own first tab. Only the layout of diffs carries over. */
const FRESH_VIEW = Object.fromEntries(
  Object.keys(VIEW).flatMap((key) => (key === "layout" ? [] : [[key, null]])),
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
  const steady = useSteadyRows(query, JSON.stringify(input));
  // Until the list is fetched again, it still holds what was just decided.
  const [decided, setDecided] = useState<string[]>([]);
  const rows = steady.rows.filter(({ id }) => !decided.includes(id));
  const selected =
    rows.find(({ id }) => id === address.item) ??
    rows.find(({ run_id, trace_id }) => run_id === address.run && !trace_id);

  const select = useCallback(
    (item: InboxItem | undefined, history: "push" | "replace" = "replace") =>
      void setAddress({ ...FRESH_VIEW, item: item?.id ?? null, run: item?.run_id ?? null }, { history }),
    [setAddress],
  );
  const first = query.isPlaceholderData || (query.isStale && query.isFetching) ? undefined : rows[0];
  useEffect(() => {
    if (!phone && !address.run && first) select(first);
  }, [phone, address.run, first, select]);

  const at = selected ? rows.indexOf(selected) : -1;
  return {
    ...steady,
    rows,
    query,
    selected,
    select,
    view: address.view,
    search: address.q,
    runId: address.run ?? selected?.run_id,
    setView: (view: typeof address.view) => setAddress({ ...FRESH_VIEW, view, item: null, run: null }),
    setSearch: useCallback(
      (q: string) => void setAddress({ ...FRESH_VIEW, q, item: null, run: null }),
      [setAddress],
    ),
    /** Selects the row before or after, and returns it. */
    step(by: 1 | -1): InboxItem | undefined {
      const item = rows[Math.max(at + by, 0)];
      if (item && item !== selected) select(item);
      if (by === 1 && at + 3 >= rows.length && query.hasNextPage && !query.isFetching)
        void query.fetchNextPage();
      return item;
    },
    /** Leaves the item just decided, and returns the one that takes its place. */
    moveOn(): InboxItem | undefined {
      if (address.view === "done") return selected;
      const next = rows[at + 1] ?? rows[at - 1];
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
