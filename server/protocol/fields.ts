import { z } from "zod";
import { LIMITS } from "./limits";
import type { Issue } from "./request-error";
import { isJsonObject, type JsonObject } from "./text";

export const Text = z.string().trim().min(1, "must not be blank");
export const Label = Text.max(300);
export const Note = Text.max(LIMITS.noteCharacters);

/** The list carries the fault of a blank item, as the protocol's vectors ask. */
export const TextList = z
  .array(z.string().trim())
  .refine((items) => !items.includes(""), "must not hold a blank item");
export const FilledTextList = TextList.min(1, "needs at least one item");

/** Kept as sent: z.record would copy it, and drop a "__proto__" key on the way. */
export const FreeForm = z
  .unknown()
  .refine(isJsonObject, "must be a JSON object")
  .meta({ type: "object", additionalProperties: true }) as z.ZodType<JsonObject, JsonObject>;

export const RootTaskAnchor = z
  .strictObject({ objective: Text, completion_criteria: FilledTextList, constraints: TextList.default([]) })
  .meta({ id: "RootTaskAnchor" });
export type RootTaskAnchor = z.infer<typeof RootTaskAnchor>;

/** Every fault with its path; an unknown key's path ends with that key. */
export function issuesOf(error: z.ZodError, prefix: Issue["path"] = []): Issue[] {
  return error.issues.flatMap((issue) => {
    const path = [...prefix, ...(issue.path as Issue["path"])];
    if (issue.code !== "unrecognized_keys") return [{ path, message: issue.message }];
    return issue.keys.map((key) => ({ path: [...path, key], message: "is not a known field; remove it" }));
  });
}

export function describeIssues(issues: Issue[]): string {
  const shown = issues.slice(0, 10).map(({ path, message }) => `${path.join(".") || "body"}: ${message}`);
  return (
    shown.join("; ") + (issues.length > shown.length ? `; and ${issues.length - shown.length} more` : "")
  );
}

export const Id = z.string().min(1).max(100);

export const Wait = z
  .number()
  .min(0)
  .max(LIMITS.waitSeconds)
  .optional()
  .describe("Seconds to hold the answer until it is the agent's turn or the work has ended.");

export const Until = z
  .enum(["turn", "verdict"])
  .optional()
  .describe("With `verdict`, a wait also ends once the run needs a person.");

export const GetTranscriptInput = z.strictObject({ id: Id, transcript: Id });
