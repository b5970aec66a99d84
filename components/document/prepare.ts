import { headline, type Plan, planText, tryParseJson } from "@/server/protocol/text";
import { createColour } from "./colour";
import { jsonNodes } from "./json";
import { asSource, parseMarkdown } from "./markdown";
import { lettersOf, type Span } from "./quotes";
import { reveal } from "./reveal";
import { type Node, pack, textOf, weightOf } from "./tree";

/** `nodes` is JSON text: a string leaves the worker at once, and is parsed only when it comes into view. */
export type Chunk = Span & { nodes: string; weight: number };
export type Heading = { title: string; level: number; chunk: number; offset: number };
export type Prepared = { chunks: Chunk[]; outline: Heading[]; letters: string };

const CHUNK_WEIGHT = 12_000;
const LONGEST_OUTLINE = 300;

function nodesOf(plan: Plan): Node[] {
  if (typeof plan !== "string") return jsonNodes(plan);
  const [text, colour] = [planText(plan), createColour()];
  // JSON is kept as text where parsing would change it. As Markdown it would lose its lines and backslashes.
  const isJson = typeof tryParseJson(text) === "object";
  return isJson ? [asSource(colour(reveal(text).trimEnd(), "json"))] : parseMarkdown(text, colour);
}

export function prepare(plan: Plan): Prepared {
  const nodes = nodesOf(plan);
  const headings: Heading[] = [];
  let letters = "";

  const chunks = pack(nodes, CHUNK_WEIGHT).map((group, chunk) => {
    const start = letters.length;
    const visit = (node: Node) => {
      if (typeof node === "string") {
        letters += lettersOf(node);
        return;
      }
      if (node.tag === "heading")
        headings.push({
          title: headline(textOf(node)),
          level: Number(node.value),
          chunk,
          offset: letters.length,
        });
      node.children.forEach(visit);
    };
    group.forEach(visit);
    const weight = group.reduce((sum, node) => sum + weightOf(node), 0);
    return { nodes: JSON.stringify(group), start, end: letters.length, weight };
  });
  return { chunks, outline: outlineOf(headings), letters };
}

/** As many levels as fit. */
function outlineOf(headings: Heading[]): Heading[] {
  const downTo = (depth: number) => headings.filter(({ level, title }) => level <= depth && title !== "");
  const depth = [3, 2].find((candidate) => downTo(candidate).length <= LONGEST_OUTLINE) ?? 2;
  return downTo(depth).slice(0, LONGEST_OUTLINE);
}
