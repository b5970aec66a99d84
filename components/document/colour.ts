import { common, createLowlight } from "lowlight";
import type { Colour } from "./markdown";
import { element, type Node } from "./tree";

const lowlight = createLowlight(common);
type Highlighted = ReturnType<typeof lowlight.highlight>["children"][number];

// Some grammars take more than linear time, so only a bounded amount of code is coloured.
const LONGEST_BLOCK = 10_000;
const DOCUMENT_BUDGET = 200_000;

function toNode(node: Highlighted): Node {
  if (node.type !== "element") return node.type === "text" ? node.value : "";
  return element("token", node.children.map(toNode), [node.properties.className].flat().join(" "));
}

export function createColour(): Colour {
  let budget = DOCUMENT_BUDGET;
  return (code, language) => {
    if (code.length > Math.min(LONGEST_BLOCK, budget) || !lowlight.registered(language)) return [code];
    budget -= code.length;
    return lowlight.highlight(language, code).children.map(toNode);
  };
}
