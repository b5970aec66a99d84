import { headline, type Plan } from "@/server/protocol/text";

/** A name for a run whose author gave none: the plan's own title, else its first words. */
export function titleOfPlan(plan: Plan): string {
  if (typeof plan !== "string") {
    const named = [plan.title, plan.name, plan.objective, plan.goal].find(
      (value) => typeof value === "string",
    );
    return headline(named ?? "") || "Untitled plan";
  }
  const opening = plan.slice(0, 4000);
  const title = /^(?:title:|#{1,3})[ \t]+(\S.*)/m.exec(opening.replace(/^\uFEFF/, ""))?.[1] ?? opening;
  return headline(title.replace(/[`*]|^["']|["']\s*$/g, "")) || "Untitled plan";
}
