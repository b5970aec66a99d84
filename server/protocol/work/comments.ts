import { z } from "zod";
import type { Actor } from "@/server/protocol/actor";
import { LIMITS } from "@/server/protocol/limits";
import { badField } from "@/server/protocol/request-error";
import { withinDocumentLimit } from "@/server/protocol/size";
import type { ValidationOutcome, ValidationResult } from "@/server/protocol/trace/records";
import { plainResult } from "@/server/protocol/trace/validate";
import type { DiffLine } from "./diff-lines";
import { diffLines } from "./diff-lines";
import type { Evidence } from "./evidence";
import { commentText, type LineComment, NewLineComment, quoteOf } from "./place";

export const CommentsField = z
  .array(NewLineComment)
  .max(LIMITS.comments)
  .nullish()
  .describe("On the change of that attempt. The agent gets each with its file and line.");

/** The change that a person's comments are on. Null where there is none, or there are no comments. */
export type OnChange = { evidence: Evidence | null };

/** Gives each comment the lines that it is on, since the agent may have moved them by the time that it reads. */
export function quoteComments(comments: NewLineComment[], evidence: Evidence | null): LineComment[] {
  withinDocumentLimit(comments, "The comments", ["comments"]);
  const diffs = new Map(evidence?.files.map(({ path, diff }) => [path, diff]));
  const parsed = new Map<string, DiffLine[]>();
  return comments.map((comment, index) => {
    const { path, line } = comment;
    const diff = diffs.get(path);
    if (diff === undefined) throw badField(["comments", index, "path"], "This attempt changes no such file.");
    if (line === null) return { ...comment, last_line: null, quote: "" };

    const lines = parsed.get(path) ?? diffLines(diff);
    parsed.set(path, lines);
    const quote = quoteOf(lines, comment);
    if (quote === null)
      throw badField(["comments", index, "line"], "The file's diff does not show these lines.");
    return { ...comment, last_line: comment.last_line === line ? null : comment.last_line, quote };
  });
}

/** A person's verdict. Its comments are among a failure's issues, which every interface passes on to the agent. */
export function commentedResult(
  outcome: ValidationOutcome,
  reason: string,
  comments: LineComment[],
  by: Actor,
): ValidationResult {
  const result = plainResult(outcome, reason, by);
  if (comments.length === 0) return result;
  const issues = outcome === "failed" ? [...result.issues, ...comments.map(commentText)] : [];
  return { ...result, issues, comments };
}
