import type { KeyboardEvent, ReactNode } from "react";
import type { RowWindow } from "./row-window";

type Props = {
  role: "tree" | "listbox";
  label: string;
  window: RowWindow;
  /** The row that the keys move from, and its element's id while it is on the page. */
  active: number | undefined;
  activeId: string | undefined;
  onMove: (row: number) => void;
  /** Further keys, by name. */
  keys?: Record<string, () => void>;
  children: (row: number) => ReactNode;
};

export const ROW_STYLE =
  "flex h-11 cursor-pointer select-none items-center gap-1.5 pr-3 -outline-offset-2 outline-accent hover:bg-hover aria-selected:bg-accent-soft group-focus-visible/rows:aria-selected:outline-2 md:h-8";

/** `truncate` would make each row's text a scroller of its own, at a cost in every frame. */
export const CLIPPED = "min-w-0 overflow-clip text-ellipsis whitespace-nowrap";

/** The rows on screen of a long list. The list itself holds the focus, since its rows come and go. */
export function RowList({ role, label, window, active, activeId, onMove, keys, children }: Props) {
  const from = active ?? window.topRow - 1;
  const to = (row: number) => () => onMove(Math.max(Math.min(row, window.count - 1), 0));
  const actions: Record<string, () => void> = {
    ArrowDown: to(from + 1),
    ArrowUp: to(from - 1),
    j: to(from + 1),
    k: to(from - 1),
    PageDown: to(from + window.pageRows),
    PageUp: to(from - window.pageRows),
    Home: to(0),
    End: to(window.count),
    ...keys,
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const action = actions[event.key];
    if (!action || event.metaKey || event.ctrlKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  const list = { role, tabIndex: 0, "aria-label": label, "aria-activedescendant": activeId, onKeyDown };
  return (
    <div
      {...window.scroller}
      {...list}
      className="group/rows min-h-0 flex-1 overflow-y-auto -outline-offset-2 [contain:strict] [overflow-anchor:none] aria-[activedescendant]:outline-none"
    >
      <div style={window.spacer} className="relative overflow-clip">
        {window.slots.map(({ row, slot }) => (
          <div key={slot} className="absolute inset-x-0" style={{ top: window.topOf(row) }}>
            {children(row)}
          </div>
        ))}
      </div>
    </div>
  );
}

export function PendingRow({ role, indent = 12 }: { role: "treeitem" | "option"; indent?: number }) {
  const row = { role, "aria-busy": true, "aria-selected": false, "aria-label": "Not loaded yet" };
  return (
    <div {...row} className={ROW_STYLE} style={{ paddingLeft: indent }}>
      <span className="ml-6 h-2.5 w-2/5 rounded bg-hover" />
    </div>
  );
}
