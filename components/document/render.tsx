import { Square, SquareCheck } from "lucide-react";
import { createElement, Fragment, type ReactNode } from "react";
import { Diagram } from "./diagram";
import { indexOfLetter, lettersOf, type Span } from "./quotes";
import { type Element, type Node, STYLED, type Tag } from "./tree";

/** A marked stretch of text. Its note follows the block in which it ends. */
export type Pin = Span & { id: string; kind: "finding" | "comment"; note: ReactNode };

const HOLDS_NOTES = new Set<Tag>(["p", "heading", "figure", "table", "field"]);

/** `start` is the number of letters that come before these nodes in the document. */
export function renderNodes(nodes: Node[], start = 0, pins: Pin[] = []): ReactNode {
  let offset = start;
  let placed = start;

  function render(node: Node, key: number): ReactNode {
    const from = offset;
    if (typeof node === "string") {
      offset += lettersOf(node).length;
      const over = pins.filter((pin) => pin.start < offset && pin.end > from);
      return over.length === 0 ? node : <Fragment key={key}>{marked(node, from, offset, over)}</Fragment>;
    }
    const shown = dress(node, node.children.map(render), from);
    const due = HOLDS_NOTES.has(node.tag) ? pins.filter((pin) => pin.end > placed && pin.end <= offset) : [];
    if (due.length > 0) placed = offset;
    return (
      <Fragment key={key}>
        {shown}
        {due.map((pin) => (
          <div key={pin.id} className="my-2.5 select-none text-ink text-sm">
            {pin.note}
          </div>
        ))}
      </Fragment>
    );
  }
  return nodes.map(render);
}

function marked(text: string, from: number, to: number, pins: Pin[]): ReactNode[] {
  const stretches = pins.map((pin) => ({
    kind: pin.kind,
    start: pin.start < from ? 0 : indexOfLetter(text, pin.start - from),
    end: pin.end > to ? text.length : indexOfLetter(text, pin.end - from, true),
  }));
  const edges = new Set([0, text.length, ...stretches.flatMap(({ start, end }) => [start, end])]);
  return [...edges]
    .sort((left, right) => left - right)
    .map((edge, index, all) => {
      const piece = text.slice(edge, all[index + 1]);
      const kind = stretches.find(({ start, end }) => start <= edge && edge < end)?.kind;
      if (!kind) return piece;
      return (
        <mark key={edge} data-kind={kind}>
          {piece}
        </mark>
      );
    });
}

function dress({ tag, value = "" }: Element, children: ReactNode[], offset: number): ReactNode {
  switch (tag) {
    case "heading":
      // The page has its own headings above a plan's.
      return createElement(
        `h${Math.min(Number(value) + 1, 6)}`,
        { className: "doc-heading", "data-level": value, "data-offset": offset },
        children,
      );
    case "link":
      if (!/^(https?:\/\/|mailto:)/i.test(value)) return children;
      return (
        <a href={value} target="_blank" rel="noopener noreferrer nofollow">
          {children}
        </a>
      );
    case "item":
      return <li className="doc-item">{children}</li>;
    case "task":
      return value === "done" ? (
        <SquareCheck role="img" aria-label="Done" className="mt-[0.3em] size-[1.1em] shrink-0 text-success" />
      ) : (
        <Square role="img" aria-label="To do" className="mt-[0.3em] size-[1.1em] shrink-0 text-muted" />
      );
    case "figure":
      return <div className="doc-code">{children}</div>;
    case "diagram":
      return <Diagram source={value} />;
    case "token":
      return <span className={value}>{children}</span>;
    case "cell":
      return (
        <td data-offset={offset} className={ALIGNMENTS[value]}>
          {children}
        </td>
      );
    case "table":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table scrolls, and so must take the keys.
        <div className="doc-table" tabIndex={0}>
          <table>{children}</table>
        </div>
      );
    default: {
      const [name, className] = STYLED[tag];
      const attributes = { className, "data-offset": PLACES.has(tag) ? offset : undefined };
      return createElement(name, attributes, children.length > 0 ? children : undefined);
    }
  }
}

/** A selection learns its place in the document from the nearest of these. */
const PLACES = new Set<Tag>(["p", "pre", "field"]);
const ALIGNMENTS: Record<string, string> = {
  "text-align:right": "text-right",
  "text-align:center": "text-center",
};
