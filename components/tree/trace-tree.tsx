import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { ErrorState } from "@/components/ui/states";
import type { RunView } from "@/server/features/runs/wire";
import type { TraceRow } from "@/server/features/traces/wire";
import { type Branches, type Layout, layOut, type Place, withCounts, withPathOpen } from "./layout";
import { useTrace } from "./live";
import { PendingRow, RowList } from "./row-list";
import { type RowWindow, useRowWindow } from "./row-window";
import { indentOf, rowId, TraceLine } from "./trace-row";
import { useWindows, windowName } from "./windows";

const WINDOW = 32;
/** A run this small opens whole. */
const SMALL_RUN = 200;

const placeOf = ({ parent_trace_id, ordinal }: TraceRow): Place => ({ parent: parent_trace_id, ordinal });
const branchOf = (row: TraceRow) => ({ ...placeOf(row), id: row.id, total: row.children.total ?? 0 });

export type TreeProps = {
  run: RunView;
  at: number | undefined;
  selectedId: string | null;
  onSelect: (id: string) => void;
};

export function TraceTree({ run, at, selectedId, onSelect }: TreeProps) {
  const rootId = run.root_trace_id;
  const [branches, setBranches] = useState<Branches>(
    () => new Map([[rootId, { parent: null, ordinal: 0, open: true, total: 0 }]]),
  );
  const layout = useMemo(() => layOut(rootId, branches), [rootId, branches]);
  const window = useRowWindow(layout.rows);
  const places = window.rows.flatMap((row) => layout.placeAt(row) ?? []);
  const nameOf = ({ parent, ordinal }: Place) => windowName(parent ?? rootId, ordinal - (ordinal % WINDOW));
  // Rows are asked for before they scroll into view.
  const edge = window.rows.at(window.direction > 0 ? -1 : 0) ?? 0;
  const ahead = layout.placeAt(Math.max(edge + window.direction * WINDOW, 0)) ?? [];
  const windows = useWindows(places.concat(ahead).map(nameOf), WINDOW, at);

  const seen = windows.fresh.flatMap(({ parent, items }) => [parent, ...items]).map(branchOf);
  const counted = withCounts(branches, seen, windows.at, run.trace_count <= SMALL_RUN);
  const { data } = useTrace(selectedId);
  const linked = data?.run_id === run.id ? data : undefined;
  const [revealed, setRevealed] = useState<string>();
  if (linked && linked.id !== revealed) {
    setRevealed(linked.id);
    setBranches(withPathOpen(counted, [...linked.ancestors, linked], at));
  } else if (counted !== branches) setBranches(counted);

  const traceAt = (place: Place | undefined): TraceRow | undefined => {
    if (!place) return undefined;
    const found = windows.shown.get(nameOf(place));
    const row = place.parent === null ? found?.parent : found?.items[place.ordinal % WINDOW];
    // A linked trace shows before its neighbours have come.
    const isLinked = linked?.parent_trace_id === place.parent && linked.ordinal === place.ordinal;
    return row ?? (isLinked && at === undefined ? linked : undefined);
  };
  const traces = places.map(traceAt);
  const onPage = traces.find((trace) => trace?.id === selectedId);
  const selected = onPage ?? linked;
  const selectedRow = selected && layout.rowOf(placeOf(selected));
  useSteadyScroll(window, layout, selectedId, selectedRow);

  // A key may lead to a row that has yet to load.
  const [heading, setHeading] = useState<number>();
  const reached = heading === undefined ? undefined : traceAt(layout.placeAt(heading))?.id;
  useEffect(() => {
    if (!reached) return;
    setHeading(undefined);
    onSelect(reached);
  }, [reached, onSelect]);
  const moveTo = (row: number) => {
    window.bringIntoView(row);
    setHeading(row);
  };

  const toggle = useCallback(
    (row: TraceRow) =>
      setBranches((known) => {
        const branch = known.get(row.id) ?? { ...branchOf(row), open: false };
        return new Map(known).set(row.id, { ...branch, open: !branch.open });
      }),
    [],
  );
  const isOpen = (row: TraceRow) => !!row.children.total && !!branches.get(row.id)?.open;
  const keys = selected && {
    ArrowRight() {
      if (isOpen(selected)) moveTo((selectedRow ?? 0) + 1);
      else if (selected.children.total) toggle(selected);
    },
    ArrowLeft() {
      if (isOpen(selected)) toggle(selected);
      else if (selected.parent_trace_id) onSelect(selected.parent_trace_id);
    },
    Enter: () =>
      document.querySelector<HTMLElement>("[data-trace-panel] [role=tabpanel]:not([hidden])")?.focus(),
  };

  return (
    <>
      <RowList
        role="tree"
        label="Tasks"
        window={window}
        active={heading ?? selectedRow}
        activeId={onPage && rowId(onPage.id)}
        onMove={moveTo}
        keys={keys}
      >
        {(row) => {
          const index = row - (window.rows[0] ?? 0);
          const [place, trace] = [places[index], traces[index]];
          if (!place) return null;
          if (!trace) return <PendingRow role="treeitem" indent={indentOf(place.depth)} />;
          return (
            <TraceLine
              trace={trace}
              siblings={branches.get(place.parent ?? "")?.total ?? 1}
              open={isOpen(trace)}
              selected={trace.id === selectedId}
              onSelect={onSelect}
              onToggle={toggle}
            />
          );
        }}
      </RowList>
      {windows.failed && <ErrorState error={windows.failed.error} retry={windows.failed.refetch} />}
    </>
  );
}

/** Brings a new selection into view. Otherwise what is on screen stays put while rows arrive above it. */
function useSteadyScroll(
  window: RowWindow,
  layout: Layout,
  selectedId: string | null,
  row: number | undefined,
) {
  const before = useRef({ layout, topRow: 0, shownId: null as string | null, row, inView: false });
  useLayoutEffect(() => {
    const last = before.current;
    const arrived = row !== undefined && selectedId !== last.shownId;
    const top = layout !== last.layout && last.topRow > 0 && last.layout.placeAt(last.topRow);
    const shift = top ? (layout.rowOf(top) ?? last.topRow) - last.topRow : 0;
    const pushedOut = row !== undefined && row !== last.row && last.inView && shift === 0;
    if (arrived || pushedOut) window.bringIntoView(row);
    else if (shift !== 0) window.scrollByRows(shift);
    before.current = {
      layout,
      row,
      topRow: window.topRow,
      shownId: row === undefined ? last.shownId : selectedId,
      inView: row !== undefined && window.isInView(row),
    };
  });
}
