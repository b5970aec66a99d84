import { hierarchy, tree } from "d3-hierarchy";
import { type Window, windowName } from "@/components/tree/windows";
import type { TraceRow } from "@/server/features/traces/wire";

export const CARD = { width: 232, height: 64 };
/** Children drawn at once under one trace. */
export const CHILDREN_AT_ONCE = 12;
/** Branches open by themselves up to this many cards, and by hand up to the second. */
const CARDS = { unasked: 90, most: 400 };

/** What the viewer has chosen for a trace: whether it is open, and which of its children are drawn. */
export type Choices = ReadonlyMap<string, { open: boolean; offset: number }>;

export type Card =
  | { kind: "trace"; id: string; trace: TraceRow; open: boolean; offset: number; children: Card[] }
  | { kind: "more"; id: string; parentId: string; offset: number; label: string; children: Card[] };

/** The cards to draw, level by level within a bound, and the windows that they need. */
export function chooseCards(rootId: string, windows: ReadonlyMap<string, Window>, choices: Choices) {
  const wanted = [windowName(rootId, 0)];
  const trace = windows.get(windowName(rootId, 0))?.parent;
  if (!trace) return { root: undefined, wanted };
  const cardOf = (row: TraceRow): Card => ({
    kind: "trace",
    id: row.id,
    trace: row,
    open: false,
    offset: 0,
    children: [],
  });
  const root = cardOf(trace);
  const queue = [root];
  let count = 1;
  for (const card of queue) {
    const total = (card.kind === "trace" && card.trace.children.total) || 0;
    if (card.kind !== "trace" || total === 0) continue;
    const choice = choices.get(card.id);
    const offset = choice && choice.offset < total ? choice.offset : 0;
    const drawn = Math.min(total - offset, CHILDREN_AT_ONCE);
    if (choice?.open === false || count + drawn > (choice ? CARDS.most : CARDS.unasked)) continue;

    count += drawn;
    wanted.push(windowName(card.id, offset));
    const children = windows.get(windowName(card.id, offset))?.items.map(cardOf) ?? [];
    const more = (left: number, word: string, to: number): Card[] => {
      const label = `${left.toLocaleString("en")} ${word}`;
      return left > 0
        ? [{ kind: "more", id: `${card.id}:${word}`, parentId: card.id, offset: to, label, children: [] }]
        : [];
    };
    Object.assign(card, { open: true, offset });
    card.children = [
      ...more(offset, "earlier", offset - CHILDREN_AT_ONCE),
      ...children,
      ...more(total - offset - drawn, "more", offset + CHILDREN_AT_ONCE),
    ];
    queue.push(...children);
  }
  return { root, wanted };
}

/** A tidy tree, from left to right. */
export function arrange(root: Card) {
  const layout = tree<Card>()
    .nodeSize([CARD.height + 10, CARD.width + 88])
    .separation((left, right) => (left.parent === right.parent ? 1 : 1.2));
  return layout(hierarchy(root, ({ children }) => children))
    .descendants()
    .map(({ data, parent, x, y }) => ({ card: data, parentId: parent?.data.id, position: { x: y, y: x } }));
}
