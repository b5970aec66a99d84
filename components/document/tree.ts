/** A document as plain data. Nothing in it is ever read as HTML: text stays text, and tags are our own. */
export type Node = string | Element;
export type Tag = Styled | "heading" | "link" | "item" | "task" | "figure" | "diagram" | "token" | "cell";
export type Element = { tag: Tag; children: Node[]; value?: string };

/** The tags that need only an element and a class. */
export const STYLED = {
  p: ["p"],
  strong: ["strong"],
  em: ["em"],
  s: ["s"],
  code: ["code"],
  pre: ["pre"],
  br: ["br"],
  hr: ["hr"],
  blockquote: ["blockquote"],
  list: ["ul", "doc-list"],
  table: ["table"],
  thead: ["thead"],
  tbody: ["tbody"],
  tr: ["tr"],
  th: ["th"],
  aside: ["span", "doc-aside"],
  caption: ["div", "doc-caption"],
  marker: ["span", "doc-marker"],
  body: ["div", "min-w-0 flex-1"],
  field: ["div", "doc-field"],
  key: ["span", "doc-key"],
  value: ["span", "doc-value"],
  group: ["div", "doc-group"],
} as const;
type Styled = keyof typeof STYLED;

export function element(tag: Tag, children: Node[] = [], value?: string): Element {
  return { tag, children, value };
}

export function textOf(node: Node): string {
  return typeof node === "string" ? node : node.children.map(textOf).join("");
}

const ELEMENT_WEIGHT = 8;

/** Roughly what a node costs to put on the page. */
export function weightOf(node: Node): number {
  if (typeof node === "string") return node.length;
  return node.children.reduce((sum, child) => sum + weightOf(child), ELEMENT_WEIGHT);
}

/** Cuts text into pieces of at most `size`, at a line's or a word's end where there is one. */
export function cutText(text: string, size: number): string[] {
  const pieces = [];
  let start = 0;
  while (text.length - start > size) {
    const window = text.slice(start, start + size);
    const whole = /[\uD800-\uDBFF]$/.test(window) ? size - 1 : size;
    const ends = [window.lastIndexOf("\n") + 1, window.lastIndexOf(" ") + 1];
    const length = ends.find((end) => end > size / 2) ?? whole;
    pieces.push(window.slice(0, length));
    start += length;
  }
  return [...pieces, text.slice(start)];
}

/** Splits nodes into groups of about `size`. A list, table or paragraph that is larger goes on in the next. */
export function pack(nodes: Node[], size: number): Node[][] {
  const groups: Node[][] = [];
  let room = 0;
  for (const piece of nodes.flatMap((node) => cut(node, size))) {
    const weight = weightOf(piece);
    if (weight > room) {
      groups.push([]);
      room = size;
    }
    groups.at(-1)?.push(piece);
    room -= weight;
  }
  return groups;
}

function cut(node: Node, size: number): Node[] {
  if (typeof node === "string") return cutText(node, size);
  if (weightOf(node) <= size) return [node];
  return pack(node.children, size).map((children) => ({ ...node, children }));
}
