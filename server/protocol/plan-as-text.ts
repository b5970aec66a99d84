import type { Plan } from "./text";

/** A plan as a file would hold it: a text untouched, and JSON laid out for reading. */
export function planAsText(plan: Plan): string {
  return typeof plan === "string" ? plan : `${JSON.stringify(plan, null, 2)}\n`;
}
