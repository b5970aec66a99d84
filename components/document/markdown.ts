import type { Token } from "markdown-it";
import { boundedParser } from "@/server/protocol/markdown-parser";
import { reveal } from "./reveal";
import { type Element, element, type Node, type Tag, textOf } from "./tree";

export type Colour = (code: string, language: string) => Node[];

const { parser, parse } = boundedParser(1_000_000, { html: false, maxNesting: 40 });
// Link definitions and entities would vanish from the page, so they stay text, as HTML does.
parser.disable(["reference", "entity"]);
// Addresses are shown as written; the renderer decides which of them may be followed.
parser.validateLink = () => true;
parser.normalizeLink = (address) => address;
parser.normalizeLinkText = (address) => address;

const CONTAINERS: Record<string, Tag> = {
  p: "p",
  ul: "list",
  ol: "list",
  blockquote: "blockquote",
  strong: "strong",
  em: "em",
  s: "s",
  table: "table",
  thead: "thead",
  tbody: "tbody",
  tr: "tr",
  th: "th",
};

const FRONT_MATTER = /^---[ \t]*\n([\s\S]{1,20000}?)\n---[ \t]*(?:\n|$)/;
const DEEPEST = 60;
const TASK = /^\[([ xX])\] /;

export const asSource = (code: Node[]) => element("figure", [element("pre", code)]);

/** Every word of the source is in the result: a block that would lose one is shown as source. */
export function parseMarkdown(source: string, colour: Colour = (code) => [code]): Node[] {
  const text = reveal(source);
  const front = FRONT_MATTER.exec(text);
  const body = text.slice(front?.[0].length ?? 0);
  const lines = body.split("\n");
  const tokens = parse(body);
  if (!tokens) return [asSource([text])];
  const starts = tokens.flatMap((token, index) => (token.level === 0 && token.nesting >= 0 ? index : []));

  const blocks = starts.flatMap((start, position) => {
    const next = starts[position + 1] ?? tokens.length;
    const written = lines.slice(tokens[start]?.map?.[0], tokens[next]?.map?.[0]).join("\n");
    const nodes = build(tokens.slice(start, next), colour);
    const shown = nodes.reduce((sum, node) => sum + substanceOf(textOf(node)) + ticksIn(node), 0);
    const whole = nodes.length > 0 && shown >= substanceOf(written);
    return whole ? nodes : asSource([written.trimEnd()]);
  });
  return front?.[1] ? [asSource(colour(front[1], "yaml")), ...blocks] : blocks;
}

/** The number of characters that cannot be Markdown's own punctuation. */
function substanceOf(text: string): number {
  return text.replace(/[\s!-/:-@[-`{-~]+/g, "").length;
}

/** The "x" of a finished task is shown as a tick. */
function ticksIn(node: Node): number {
  if (typeof node === "string") return 0;
  return node.children.reduce(
    (sum, child) => sum + ticksIn(child),
    Number(node.value === "done" && node.tag === "task"),
  );
}

/** Gives nothing for a block nested too deeply to draw. */
function build(tokens: Token[], colour: Colour): Node[] {
  const root = element("body");
  const open: { opener: Token; parent: Element }[] = [];
  let current = root;
  for (const token of tokens.flatMap((block) => (block.type === "inline" ? inlinesOf(block) : block))) {
    if (open.length > DEEPEST) return [];
    if (token.nesting === 1) {
      open.push({ opener: token, parent: current });
      current = element("body");
    } else if (token.nesting === 0) {
      current.children.push(...leaf(token, colour));
    } else {
      const closed = open.pop();
      closed?.parent.children.push(...container(closed.opener, current.children));
      current = closed?.parent ?? root;
    }
  }
  return root.children;
}

/** Lines that open with a bold label, or that hold HTML, were meant as lines. */
function inlinesOf({ children, content }: Token): Token[] {
  const tokens = (children ?? []).filter((token) => token.type !== "text" || token.content !== "");
  tokens.forEach((token, index) => {
    if (token.type === "softbreak" && (content[0] === "<" || tokens[index + 1]?.type === "strong_open"))
      token.type = "hardbreak";
  });
  keepMarksInPaths(tokens);
  return tokens;
}

/** In a glob or in `pkg/__init__.py` the marks are part of a name, and dropping them would change the command. */
function keepMarksInPaths(tokens: Token[]): void {
  const textAt = (index: number) => (tokens[index]?.type === "text" ? tokens[index].content : "");
  const openers: number[] = [];
  tokens.forEach((token, index) => {
    if (token.tag !== "em" && token.tag !== "strong") return;
    if (token.nesting === 1) {
      openers.push(index);
      return;
    }
    const opener = openers.pop() ?? index;
    if (!/[\w/]$/.test(textAt(opener - 1)) && !/^(\/|\.\w)/.test(textAt(index + 1))) return;
    for (const mark of [tokens[opener], token]) {
      if (mark) Object.assign(mark, { type: "text", tag: "", nesting: 0, content: mark.markup });
    }
  });
}

function container(opener: Token, children: Node[]): Node[] {
  if (opener.type === "heading_open") return [element("heading", children, opener.tag.slice(1))];
  if (opener.type === "list_item_open") return [listItem(opener, children)];
  if (opener.type === "td_open") return [element("cell", children, String(opener.attrGet("style") ?? ""))];
  if (opener.type !== "link_open") return [element(CONTAINERS[opener.tag] ?? "body", children)];

  const address = String(opener.attrGet("href"));
  const link = element("link", children, address);
  return opener.markup === "autolink" ? [link] : [link, destination(address, opener)];
}

function destination(address: string, token: Token): Element {
  const title = token.attrGet("title");
  return element("aside", [` (${address}${title ? ` "${title}"` : ""})`]);
}

function listItem(opener: Token, children: Node[]): Element {
  const words = typeof children[0] === "object" && children[0].tag === "p" ? children[0].children : [];
  const task = typeof words[0] === "string" ? TASK.exec(words[0]) : null;
  if (task) words[0] = task.input.slice(task[0].length);
  const markers = [
    ...(opener.info || !task ? [element("marker", [opener.info ? `${opener.info}. ` : "•"])] : []),
    ...(task ? [element("task", [], task[1] === " " ? "open" : "done")] : []),
  ];
  return element("item", [...markers, element("body", children)]);
}

function leaf(token: Token, colour: Colour): Node[] {
  switch (token.type) {
    case "softbreak":
      return ["\n"];
    case "hardbreak":
      return [element("br")];
    case "hr":
      return [element("hr")];
    case "code_inline":
      return [element("code", [token.content])];
    case "image":
      return [element("aside", [`![${token.content}]`]), destination(String(token.attrGet("src")), token)];
    case "fence":
    case "code_block": {
      const info = token.info.trim();
      const language = info.split(/\s/, 1)[0]?.toLowerCase() ?? "";
      const code = token.content.replace(/\n$/, "");
      return [
        element("figure", [
          ...(info ? [element("caption", [info])] : []),
          ...(language === "mermaid" ? [element("diagram", [], code)] : []),
          element("pre", colour(code, language)),
        ]),
      ];
    }
    default:
      return [token.content];
  }
}
