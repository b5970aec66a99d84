import { ArrowUp } from "lucide-react";
import { useState } from "react";
import { useCommands } from "@/components/shell/commands";
import { Button } from "./button";
import { steadyRows } from "./steady-rows";

type Paged<Row> = {
  data?: { pages: { items: Row[] }[] };
  isPlaceholderData: boolean;
  isFetchedAfterMount: boolean;
  isStale: boolean;
};

/** A live list's rows, with arrivals held back. `view` names the filters: a new view starts afresh. */
export function useSteadyRows<Row extends { id: string }>(query: Paged<Row>, view: string) {
  const [screen, setScreen] = useState({ view: "", ids: new Set<string>() });
  const fetched = [
    ...new Map(query.data?.pages.flatMap(({ items }) => items).map((row) => [row.id, row])).values(),
  ];
  const rows = screen.view === view ? steadyRows(fetched, screen.ids) : fetched;
  const show = (shown: Row[]) => setScreen({ view, ids: new Set(shown.map(({ id }) => id)) });
  const settled = !query.isPlaceholderData && (query.isFetchedAfterMount || !query.isStale);
  if (settled && (screen.view !== view || rows.some(({ id }) => !screen.ids.has(id)))) show(rows);
  const waiting = fetched.filter((row) => !rows.includes(row));
  return { rows, waiting, release: () => show(fetched) };
}

/** Floats over the top of a scrolling list, and moves nothing. */
export function Arrivals({ count, note, onShow }: { count: number; note?: string; onShow: () => void }) {
  useCommands("Lists", [count > 0 && { label: "Show new arrivals", keys: "Shift+N", run: onShow }]);
  return (
    <div role="status" className="sticky top-0 z-10 flex h-0 justify-center">
      {count > 0 && (
        <Button
          variant={note ? "danger" : "primary"}
          size="sm"
          icon={ArrowUp}
          className="mt-1 rounded-full px-3 shadow-float"
          onClick={({ currentTarget }) => {
            currentTarget.parentElement?.parentElement?.scrollTo({ top: 0 });
            onShow();
          }}
        >
          {count} new{note && `, ${note}`}
        </Button>
      )}
    </div>
  );
}
