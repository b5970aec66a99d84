import { ChevronRight, type LucideIcon } from "lucide-react";
import { memo } from "react";
import { reveal } from "@/components/document/reveal";
import { traceLook, waitsText } from "@/components/trace/looks";
import { TONE_TEXT } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import type { TraceRow } from "@/server/features/traces/wire";
import { RolledUp, SubAgentMark } from "./counts";
import { CLIPPED, ROW_STYLE } from "./row-list";

const STEP = 16;
const DEEPEST_INDENT = 8;

export const indentOf = (depth: number) => 8 + Math.min(depth, DEEPEST_INDENT) * STEP;
export const rowId = (traceId: string) => `row-${traceId}`;

type Props = {
  trace: TraceRow;
  selected: boolean;
  onSelect: (id: string) => void;
  /** In the tree. Without it, the row is an option in a flat list. */
  siblings?: number;
  open?: boolean;
  onToggle?: (trace: TraceRow) => void;
  /** Says who the trace waits for, in place of its status. */
  waiting?: boolean;
};

/** A row that passes to another trace mostly keeps its icon, which is the costliest part to render. */
const Mark = memo(function Mark({ icon: Icon, className }: { icon: LucideIcon; className: string }) {
  return <Icon aria-hidden className={className} />;
});

export const TraceLine = memo(function TraceLine(props: Props) {
  const { trace, selected, siblings, open, onSelect, onToggle } = props;
  const look = traceLook(trace);
  const depth = siblings === undefined ? 0 : trace.depth;
  const branches = onToggle && !!trace.children.total;
  const setAside = trace.status === "abandoned" || trace.status === "superseded";
  const place =
    siblings === undefined
      ? { role: "option" }
      : {
          role: "treeitem",
          "aria-level": depth + 1,
          "aria-posinset": trace.ordinal + 1,
          "aria-setsize": siblings,
          "aria-expanded": branches ? open : undefined,
        };
  const row = {
    ...place,
    "aria-selected": selected,
    onClick: ({ target }: React.MouseEvent) =>
      branches && (target as Element).closest("[data-toggle]") ? onToggle(trace) : onSelect(trace.id),
    onDoubleClick: ({ target }: React.MouseEvent) =>
      branches && !(target as Element).closest("[data-toggle]") && onToggle(trace),
  };
  return (
    <div {...row} id={rowId(trace.id)} data-trace={trace.id} className={cn(ROW_STYLE, "pl-2")}>
      {onToggle && (
        <span aria-hidden className="-mr-1.5 flex h-full shrink-0">
          <span
            style={{ width: indentOf(depth) - 8 }}
            className="bg-[linear-gradient(to_right,transparent_9px,var(--line)_9px_10px,transparent_10px)] bg-size-[16px]"
          />
          <span data-toggle className="flex w-7 items-center justify-center text-muted hover:text-ink md:w-5">
            {branches && <ChevronRight className={cn("size-3.5", open && "rotate-90")} />}
          </span>
        </span>
      )}
      <Mark icon={look.icon} className={cn("size-3.5 shrink-0", TONE_TEXT[look.tone], !onToggle && "ml-2")} />
      {depth > DEEPEST_INDENT && (
        <span aria-hidden title={`Level ${depth}`} className="font-mono text-muted text-xs">
          L{depth}
        </span>
      )}
      <span title={trace.title} className={cn(CLIPPED, "flex-1", setAside && "text-muted line-through")}>
        {reveal(trace.title)}
      </span>
      <RolledUp counts={trace.descendants} />
      <SubAgentMark trace={trace} />
      <span
        className={cn(
          CLIPPED,
          "ml-1 shrink-0 text-right text-xs",
          !props.waiting && "@max-md:sr-only @md:w-27",
          look.tone === "warning" || look.tone === "danger" ? TONE_TEXT[look.tone] : "text-muted",
        )}
      >
        {props.waiting ? waitsText(trace) : look.label}
      </span>
    </div>
  );
});
