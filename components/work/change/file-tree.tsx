import { Check, ChevronRight, FileDiff, FileMinus, FilePlus, FileSymlink, MessageSquare } from "lucide-react";
import { useEffect, useId, useMemo, useState } from "react";
import { revealName } from "@/components/document/reveal";
import { CLIPPED, ROW_STYLE, RowList } from "@/components/tree/row-list";
import { useRowWindow } from "@/components/tree/row-window";
import { type StatusLook, TONE_TEXT } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import { Input } from "@/components/ui/input";
import type { FileSummary } from "@/server/features/work/wire";
import { plural } from "@/server/protocol/text";
import type { Entry } from "./entries";
import { type TreeRow, treeRows } from "./tree-rows";

function lookOf({ before, after, renamed_from }: FileSummary): StatusLook {
  if (!before) return { tone: "success", icon: FilePlus, label: "New" };
  if (!after) return { tone: "danger", icon: FileMinus, label: "Deleted" };
  if (renamed_from !== null) return { tone: "neutral", icon: FileSymlink, label: "Renamed" };
  return { tone: "neutral", icon: FileDiff, label: "Changed" };
}

type Props = {
  entries: Entry[];
  current: string | undefined;
  isSeen: (file: FileSummary) => boolean;
  commentsOn: (path: string) => number;
  /** `passing`: the arrows moved to it, and the tree keeps the focus. */
  onChoose: (path: string, passing: boolean) => void;
};

/** Fills a flex column. Its filter narrows the tree alone, so that it can hide no code from a reviewer. */
export function FileTree({ entries, current, isSeen, commentsOn, onChoose }: Props) {
  const id = useId();
  const [filter, setFilter] = useState("");
  const [shut, setShut] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => {
    const wanted = filter.trim().toLowerCase();
    const found = entries.filter(({ file }) => file.path.toLowerCase().includes(wanted));
    return treeRows(found, wanted ? new Set() : shut);
  }, [entries, filter, shut]);
  const window = useRowWindow(rows.length);
  // The arrows can rest on a folder too, until another file becomes the current one.
  const [cursor, setCursor] = useState<{ id: string; from: string | undefined }>();
  const activeId = cursor && cursor.from === current ? cursor.id : current;
  const active = useMemo(() => rows.findIndex((row) => row.id === activeId), [rows, activeId]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it follows the active row, and not the scrolling.
  useEffect(() => window.bringIntoView(Math.max(active, 0)), [active]);

  const setOpen = (row: TreeRow | undefined, open: boolean) =>
    row &&
    !row.entry &&
    setShut(new Set(open ? [...shut].filter((other) => other !== row.id) : [...shut, row.id]));
  const act = (row: TreeRow | undefined) => {
    if (!row) return;
    setCursor({ id: row.id, from: current });
    if (row.entry) onChoose(row.id, false);
    else setOpen(row, shut.has(row.id));
  };
  const onMove = (index: number) => {
    const row = rows[index];
    if (row) setCursor({ id: row.id, from: current });
    if (row?.entry) onChoose(row.id, true);
  };

  function rowView(row: TreeRow, index: number) {
    const file = row.entry?.file;
    const look = file && lookOf(file);
    const comments = file ? commentsOn(file.path) : 0;
    const seen = file && isSeen(file);
    const item = {
      role: "treeitem",
      "aria-level": row.depth + 1,
      "aria-selected": index === active,
      "aria-expanded": file ? undefined : !shut.has(row.id),
      onClick: () => act(row),
    };
    return (
      <div
        {...item}
        id={id + index}
        title={revealName(row.id)}
        className={cn(ROW_STYLE, "rounded-md pr-2")}
        style={{ paddingLeft: 6 + Math.min(row.depth, 6) * 12 }}
      >
        {look ? (
          <look.icon
            role="img"
            aria-label={look.label}
            className={cn("size-3.5 shrink-0", TONE_TEXT[look.tone])}
          />
        ) : (
          <ChevronRight
            aria-hidden
            className={cn("size-3.5 shrink-0 text-muted", !shut.has(row.id) && "rotate-90")}
          />
        )}
        <span dir="ltr" className={cn(CLIPPED, "flex-1", (!file || seen) && "text-muted")}>
          {revealName(row.name)}
        </span>
        {comments > 0 && (
          <MessageSquare
            role="img"
            aria-label={plural(comments, "comment")}
            className="size-3.5 shrink-0 text-accent"
          />
        )}
        {seen && <Check role="img" aria-label="Seen" className="size-3.5 shrink-0 text-muted" />}
      </div>
    );
  }

  return (
    <>
      <Input
        type="search"
        aria-label="Find a file"
        placeholder="Find a file"
        className="mb-1 shrink-0"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          act(rows.find(({ entry }) => entry));
        }}
      />
      {rows.length === 0 && <p className="px-2 py-1 text-muted">No changed file has that in its path.</p>}
      <RowList
        role="tree"
        label="Files"
        window={window}
        active={active < 0 ? undefined : active}
        activeId={window.rows.includes(active) ? id + active : undefined}
        onMove={onMove}
        keys={{
          Enter: () => act(rows[active]),
          ArrowLeft: () => setOpen(rows[active], false),
          ArrowRight: () => setOpen(rows[active], true),
        }}
      >
        {(index) => rows[index] && rowView(rows[index], index)}
      </RowList>
    </>
  );
}
