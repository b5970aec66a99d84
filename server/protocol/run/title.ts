import { headline, isJsonObject, type JsonObject, type Plan } from "@/server/protocol/text";

/** A name for a run whose author gave none: the plan's own title, else its first words. */
export function titleOfPlan(plan: Plan): string {
  if (typeof plan !== "string") {
    return headline(nameIn(plan)) || "Untitled plan";
  }
  const opening = plan.slice(0, 4000);
  const title = /^(?:title:|#{1,3})[ \t]+(\S.*)/m.exec(opening.replace(/^\uFEFF/, ""))?.[1] ?? opening;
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
