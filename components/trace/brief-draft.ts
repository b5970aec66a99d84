import { isJsonObject, type JsonObject, tryParseJson } from "@/server/protocol/text";
import type { ContextRef, TaskBrief } from "@/server/protocol/trace/objects";

export const LISTS = {
  completion_criteria: "Done when",
  expected_outputs: "Expected outputs",
  constraints: "Constraints",
  parent_findings: "What the parent has found",
} as const;
export type ListName = keyof typeof LISTS;
export const LIST_NAMES = Object.keys(LISTS) as ListName[];

/** A brief while it is edited: list items may be blank, and the context is text. */
export type BriefDraft = Omit<TaskBrief, "context"> & { context: string };

export function draftOf(brief: TaskBrief | null | undefined): BriefDraft {
  if (brief)
    return {
      ...brief,
      context: Object.keys(brief.context).length ? JSON.stringify(brief.context, null, 2) : "",
    };
  const lists = { completion_criteria: [""], expected_outputs: [""], constraints: [], parent_findings: [] };
  return { objective: "", reason: "", context: "", context_refs: [] as ContextRef[], ...lists };
}

export function contextOf(text: string): JsonObject | undefined {
  const value = tryParseJson(text.trim() || "{}");
  return isJsonObject(value) ? value : undefined;
}

export function briefOf(draft: BriefDraft): TaskBrief {
  const brief = { ...draft, context: contextOf(draft.context) ?? {} };
  for (const name of LIST_NAMES) brief[name] = draft[name].filter((item) => item.trim() !== "");
  return brief;
}
