import "@xyflow/react/dist/base.css";
import { Background, type Edge, Panel, ReactFlow, ReactFlowProvider, useReactFlow } from "@xyflow/react";
import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type RefObject, useEffect, useRef, useState } from "react";
import { useResizeObserver } from "usehooks-ts";
import { useTrace } from "@/components/tree/live";
import type { TreeProps } from "@/components/tree/trace-tree";
import { useWindows } from "@/components/tree/windows";
import { IconButton } from "@/components/ui/button";
import { ErrorState } from "@/components/ui/states";
import { isOpen } from "@/server/protocol/trace/state";
import { arrange, CARD, CHILDREN_AT_ONCE, type Choices, chooseCards } from "./arrange";
import { type CardNode, CardView } from "./cards";

const NODE_TYPES = { card: CardView };
const FIT = { padding: "24px", maxZoom: 1.1, minZoom: 0.3 } as const;

export default function Graph(props: TreeProps) {
  const ref = useRef<HTMLElement>(null);
  const { width, height } = useResizeObserver({ ref: ref as RefObject<HTMLElement> });
  return (
    <section ref={ref} aria-label="Graph" className="flex min-h-0 flex-1 flex-col bg-panel">
      <ReactFlowProvider>
        <Drawing {...props} size={`${width}×${height}`} />
      </ReactFlowProvider>
    </section>
  );
}

function useCards({ run, at, selectedId }: TreeProps) {
  const [choices, setChoices] = useState<Choices>(new Map());
  const [names, setNames] = useState<string[]>([]);
  const windows = useWindows(names, CHILDREN_AT_ONCE, at);
  const { root, wanted } = chooseCards(run.root_trace_id, windows.shown, choices);
  if (wanted.join() !== names.join()) setNames(wanted);

  const linked = useTrace(selectedId).data;
  const [revealed, setRevealed] = useState<string>();
  if (linked && linked.id !== revealed) {
    const path = linked.ancestors.map(({ id }, depth) => {
      const { ordinal } = linked.ancestors[depth + 1] ?? linked;
      return [id, { open: true, offset: ordinal - (ordinal % CHILDREN_AT_ONCE) }] as const;
    });
    setRevealed(linked.id);
    setChoices(new Map([...choices, ...path]));
  }
  const onChoose = (id: string, open: boolean, offset: number) =>
    setChoices((known) => new Map(known).set(id, { open, offset }));
  return { cards: root ? arrange(root) : [], onChoose, failed: windows.failed };
}

function Drawing(props: TreeProps & { size: string }) {
  const { cards, onChoose, failed } = useCards(props);
  const flow = useReactFlow();
  const nodes: CardNode[] = cards.map(({ card, position }) => ({
    ...CARD,
    id: card.id,
    type: "card",
    position,
    measured: CARD,
    data: { card, current: card.id === props.selectedId, onSelect: props.onSelect, onChoose },
  }));
  const edges = cards.flatMap(({ card, parentId }): Edge[] => {
    if (!parentId) return [];
    const live = card.kind === "trace" && isOpen(card.trace);
    const style = { stroke: live ? "var(--accent)" : "var(--line-strong)", strokeWidth: 1.5 };
    return [
      { id: card.id, source: parentId, target: card.id, style, domAttributes: { "aria-hidden": true } },
    ];
  });

  // The drawing is kept in view as it grows, until the viewer pans or zooms.
  const steered = useRef(false);
  const shape = `${props.size} ${cards.length}`;
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is fitted again when its shape changes.
  useEffect(() => {
    if (!steered.current) void flow.fitView(FIT);
  }, [flow, shape]);
  const steer = (steering: boolean, move: () => unknown) => () => {
    steered.current = steering;
    move();
  };

  if (failed) return <ErrorState error={failed.error} retry={failed.refetch} />;
  return (
    <ReactFlow
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      minZoom={0.1}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      zoomOnDoubleClick={false}
      panActivationKeyCode={null}
      deleteKeyCode={null}
      onMove={(event) => {
        if (event) steered.current = true;
      }}
      className="[--xy-attribution-background-color:transparent] [&_a]:text-muted!"
    >
      <Background color="var(--line-strong)" gap={20} />
      <Panel position="top-right" className="m-2! flex rounded-lg border bg-raised p-0.5 shadow-float">
        <IconButton icon={ZoomOut} label="Zoom out" onClick={steer(true, flow.zoomOut)} />
        <IconButton icon={ZoomIn} label="Zoom in" onClick={steer(true, flow.zoomIn)} />
        <IconButton icon={Maximize} label="Fit the graph" onClick={steer(false, () => flow.fitView(FIT))} />
      </Panel>
    </ReactFlow>
  );
}
