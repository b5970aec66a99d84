import { headline, isJsonObject, type JsonObject } from "@/server/protocol/text";
import { reveal } from "./reveal";
import { element, type Node } from "./tree";

/** A JSON plan as headings and labelled values. Every key and value is shown. */
export function jsonNodes(plan: JsonObject): Node[] {
  return members(plan, 2);
}

function members(value: object, level: number): Node[] {
  return Object.entries(value).flatMap(([key, member], index): Node[] => {
    const label = Array.isArray(value) ? `${index + 1}.` : reveal(key);
    const flat = flatText(member);
    if (flat !== null) return [element("field", [element("key", [label]), element("value", [reveal(flat)])])];
    const name = Array.isArray(value) && isJsonObject(member) ? (member.title ?? member.name) : null;
    const title = typeof name === "string" ? `${label} ${reveal(headline(name))}` : label;
    // The outline lists named entries and the outer keys, not every "subtasks".
    const inner = Array.isArray(member) && level > 2 ? level : level + 1;
    return [
      element("heading", [title], String(inner === level ? 6 : Math.min(level, 6))),
      element("group", members(member, inner)),
    ];
  });
}

/** What fits beside its key: a single value, something empty, or a short list of short values. */
function flatText(value: unknown): string | null {
  if (typeof value === "string" && value.trim() !== "") return value;
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0)
    return JSON.stringify(value);
  if (!Array.isArray(value) || value.length > 20 || value.some((item) => typeof item === "object"))
    return null;
  const line = `[${value.map((item) => JSON.stringify(item)).join(", ")}]`;
  return line.length <= 80 ? line : null;
}
