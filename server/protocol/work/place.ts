import { z } from "zod";
import { Note } from "@/server/protocol/fields";
import { Count } from "@/server/protocol/stored-fields";
import { Path } from "./evidence";

/** Lines of a changed file, or all of it. */
export const Place = z.strictObject({
  path: Path,
  side: z.enum(["before", "after"]).default("after").describe("Which version the lines are counted in."),
  line: Count.min(1).nullable().default(null).describe("Null for the whole file."),
  last_line: Count.min(1).nullable().default(null).describe("Where it is more than one line."),
});
export type Place = z.infer<typeof Place>;

export const NewLineComment = Place.extend({ text: Note });
export type NewLineComment = z.infer<typeof NewLineComment>;

export const LineComment = NewLineComment.extend({ quote: z.string().describe("The start of those lines.") });
export type LineComment = z.infer<typeof LineComment>;

export function placeText({ path, side, line, last_line }: Place): string {
  if (line === null) return path;
  const lines = last_line ? `${line}-${last_line}` : line;
  return `${path}:${lines}${side === "before" ? " (before the change)" : ""}`;
}

/** As the agent is told it. */
export function commentText(comment: LineComment): string {
  const quoted = comment.quote ? comment.quote.split("\n").map((line) => `> ${line}`) : [];
  return [placeText(comment), ...quoted, comment.text].join("\n");
}
