import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { Minus, Plus } from "lucide-react";
import { reveal } from "@/components/document/reveal";
import { traceLook } from "@/components/trace/looks";
import { RolledUp, SubAgentMark } from "@/components/tree/counts";
import { Status, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { plural } from "@/server/protocol/text";
import type { Card } from "./arrange";

export type CardNode = Node<{
  card: Card;
  current: boolean;
  onSelect: (id: string) => void;
  onChoose: (id: string, open: boolean, offset: number) => void;
}>;

const SURFACES: Record<Tone, string> = {
  neutral: "bg-raised",
  accent: "border-accent bg-raised",
  success: "bg-raised",
  warning: "border-warning bg-warning-soft",
  danger: "border-danger bg-danger-soft",
};

export function CardView({ data }: NodeProps<CardNode>) {
  const { card, onChoose } = data;
  return (
    <div className="@container pointer-events-auto relative flex size-full items-center">
      <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
      {card.kind === "trace" ? (
        <TraceCard {...data} card={card} />
      ) : (
        <Button className="border-dashed" onClick={() => onChoose(card.parentId, true, card.offset)}>
          Show {card.label}
        </Button>
      )}
      <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
    </div>
  );
}

function TraceCard({
  card,
  current,
  onSelect,
  onChoose,
}: CardNode["data"] & { card: Card & { kind: "trace" } }) {
  const { trace, open, offset } = card;
  const look = traceLook(trace);
  const children = trace.children.total ?? 0;
  const setAside = trace.status === "abandoned" || trace.status === "superseded";
  const Toggle = open ? Minus : Plus;
  return (
    <>
      <button
        type="button"
        aria-current={current || undefined}
        title={trace.title}
        onClick={() => onSelect(trace.id)}
        className={cn(
          "flex size-full flex-col justify-between rounded-lg border border-line-strong py-1.5 pr-4 pl-2.5 text-left text-xs aria-[current]:ring-2 aria-[current]:ring-accent",
          SURFACES[look.tone],
          setAside && "border-dashed bg-panel",
        )}
      >
        <span className={cn("wrap-anywhere line-clamp-2 font-medium", setAside && "text-muted line-through")}>
          {reveal(trace.title)}
        </span>
        <span className="flex w-full items-center justify-between gap-2">
          <Status {...look} className="text-muted" />
          {children > 0 ? <RolledUp counts={trace.descendants} /> : <SubAgentMark trace={trace} />}
        </span>
      </button>
      {children > 0 && (
        <button
          type="button"
          aria-expanded={open}
          aria-label={`${plural(children, "task")} below ${trace.title}`}
          onClick={() => onChoose(trace.id, !open, offset)}
          className="absolute -right-2.5 grid size-5 place-items-center rounded-full border border-line-strong bg-raised text-muted hover:text-ink"
        >
          <Toggle aria-hidden className="size-3" />
        </button>
      )}
    </>
  );
}
