import { type Plan, planAsText, planText, withLineFeeds } from "@/server/protocol/text";

/** A plan as lines to read, compare or edit. */
export function sourceOf(plan: Plan): string {
  return typeof plan === "string" ? withLineFeeds(planText(plan)) : planAsText(plan).trimEnd();
}
