import MarkdownIt from "markdown-it";
import { headline, isJsonObject, type JsonObject, type Plan, planText } from "@/server/protocol/text";

const blocks = new MarkdownIt({ html: true });
blocks.core.ruler.enableOnly(["normalize", "block"]);

const openingOf = (plan: string) => planText(plan.slice(0, 4000));

/** The title that a text gives itself, in its front matter or a heading. A comment in code is neither. */
export function ownTitle(plan: string): string | undefined {
  const opening = openingOf(plan);
  const matter = /^---\n.*?\n---$|^title:.*?$/ms.exec(opening);
  const front = matter?.index === 0 ? matter[0] : "";
  const tokens = blocks.parse(opening.slice(front.length), {});
  const heading = tokens.find(
    ({ type, content }, index) =>
      type === "inline" && content && /^#{1,3}$/.test(tokens[index - 1]?.markup ?? ""),
  );
  return /^title:[ \t]+(\S.*)/m.exec(front)?.[1] ?? heading?.content;
}

/** A name for a run whose author gave none: the plan's own title, else its first words. */
export function titleOfPlan(plan: Plan): string {
  if (typeof plan !== "string") {
    return headline(nameIn(plan)) || "Untitled plan";
  }
  const title = ownTitle(plan) ?? openingOf(plan);
  return headline(title.replace(/[`*]|^["']|["']\s*$/g, "")) || "Untitled plan";
}

const MOST_SEARCHED = 200;

/** The shallowest title-like field: task lists keep theirs a few levels down. */
function nameIn(plan: JsonObject): string {
  const values: unknown[] = [plan];
  for (const value of values) {
    const named =
      isJsonObject(value) &&
      [value.title, value.name, value.objective, value.goal].find((field) => typeof field === "string");
    if (named) return named;
    if (typeof value === "object" && value)
      values.push(...Object.values(value).slice(0, Math.max(MOST_SEARCHED - values.length, 0)));
  }
  return "";
}
