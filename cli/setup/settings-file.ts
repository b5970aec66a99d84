import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
// The package's main file is UMD, which cannot be bundled.
import {
  applyEdits,
  createScanner,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import { messageOf } from "@/server/protocol/text";

const BOM = "\uFEFF";

/** The text exactly as it was saved; null where there is no file. */
export function readSettings(path: string): string | null {
  if (!existsSync(path)) return null;
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${messageOf(error)}`);
  }
  if (bytes.includes(0)) throw new Error(`${path} looks like UTF-16. Save it as UTF-8 first.`);
  if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text. Save it as UTF-8 first.`);
  return bytes.toString();
}

export const lineAt = (text: string, offset: number) => text.slice(0, offset).split("\n").length;

/** The object of settings, with comments and trailing commas allowed; undefined where the text holds none. */
export function settingsTree(text: string, path: string): Node | undefined {
  const errors: ParseError[] = [];
  const options = { allowEmptyContent: true, allowTrailingComma: true };
  // A space in its place keeps every offset.
  const tree = parseTree(text.replace(/^\uFEFF/, " "), errors, options);
  const [error] = errors;
  if (error) {
    const cause = `${printParseErrorCode(error.error)}, line ${lineAt(text, error.offset)}`;
    throw new Error(`${path} is not valid JSON (${cause}). Repair it first.`);
  }
  if (tree && tree.type !== "object") {
    throw new Error(`${path} does not hold an object of settings. Repair it first.`);
  }
  return tree;
}

/** An object's keys with their values, repeated keys included. */
export function membersOf(node: Node | undefined): { key: string; value: Node }[] {
  const properties = node?.type === "object" ? (node.children ?? []) : [];
  return properties.flatMap(({ children: [key, value] = [] }) => (value ? [{ key: key?.value, value }] : []));
}

export function valuesOf(node: Node | undefined, name: string): Node[] {
  return membersOf(node).flatMap(({ key, value }) => (key === name ? [value] : []));
}

export const itemsOf = (node: Node) => (node.type === "array" ? (node.children ?? []) : []);

/** Adds to a list, and leaves the rest of the text, with its comments and indentation, as it is. */
export function withItem(text: string, place: JSONPath, item: unknown): string {
  if (text.startsWith(BOM)) return BOM + withItem(text.slice(1), place, item);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return applyEdits(text, modify(text, place, item, { formattingOptions, isArrayInsertion: true }));
}

/** Where the comma after a node is, past any comments. */
function commaAfter(text: string, { offset, length }: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Whether a list or an object holds nothing but this child: no other, and no comment. */
export function holdsOnly(text: string, parent: Node, child: Node): boolean {
  const before = text.slice(parent.offset + 1, child.offset);
  const after = text.slice(child.offset + child.length, parent.offset + parent.length - 1);
  return /^[\s,]*$/.test(before + after);
}

/** Takes out an item or a property, and one comma. The library's own removal takes nearby comments too. */
export function without(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  const blanked = comma === undefined ? text : `${text.slice(0, comma)}\0${text.slice(comma + 1)}`;
  const [before, after] = [blanked.slice(0, node.offset), blanked.slice(node.offset + node.length)];
  // The line break before it may be what ends a comment.
  const endsItsLine = /^\0?[ \t]*[\r\n]/.test(after);
  return ((endsItsLine ? before.trimEnd() : before) + after).replace("\0", "");
}
