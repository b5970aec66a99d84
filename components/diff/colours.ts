import { createColour } from "@/components/document/colour";
import { REVEALED } from "@/components/document/reveal";
import { cutText, type Node } from "@/components/document/tree";
import type { Colours } from "./sections";

/** Within what is coloured in one go. */
const BLOCK = 9000;
/** A longer line is minified code, whose thousands of tokens would be slow to draw. */
const LONGEST_COLOURED = 1000;

/** Endings and names that the highlighter does not know by themselves. */
const LANGUAGES = new Map([
  ["vue", "xml"],
  ["svelte", "xml"],
  ["htm", "xml"],
  ["mdx", "markdown"],
  ["pyi", "python"],
  ["gemfile", "ruby"],
  ["rakefile", "ruby"],
]);

function languageOf(path: string): string {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  return LANGUAGES.get(ending) ?? ending;
}

/** Adds the class of each character. */
function spread(nodes: Node[], name: string, classes: string[]): void {
  for (const node of nodes) {
    if (typeof node !== "string") spread(node.children, node.value ?? name, classes);
    else for (let count = node.length; count > 0; count--) classes.push(name);
  }
}

function coloursOf(text: string, classes: string[]): Colours {
  for (const { index, 0: found } of text.matchAll(new RegExp(REVEALED, "g")))
    classes.fill("revealed", index, index + found.length);
  const colours: Colours = [];
  classes.forEach((name, at) => {
    if (name !== classes[at + 1]) colours.push([at + 1, name]);
  });
  return colours;
}

/** Colours lines that follow each other in the file as one text, since a comment or a string may span them. */
export function createLineColour(path: string): (lines: string[]) => Colours[] {
  const [colour, language] = [createColour(), languageOf(path)];
  return (lines) => {
    const classes: string[] = [];
    for (const block of cutText(lines.join("\n"), BLOCK)) spread(colour(block, language), "", classes);
    let start = 0;
    return lines.map((text) => {
      const own = classes.slice(start, start + text.length);
      start += text.length + 1;
      return coloursOf(text, text.length > LONGEST_COLOURED ? own.fill("") : own);
    });
  };
}
