import { z } from "zod";
import { Note } from "@/server/protocol/fields";
import { Count } from "@/server/protocol/stored-fields";
import { headline } from "@/server/protocol/text";
import type { DiffLine } from "./diff-lines";
import { Path } from "./evidence";

/** Lines of a changed file, or all of it. */
export const Place = z.strictObject({
  path: Path,
  side: z.enum(["before", "after"]).default("after").describe("Which version the lines are counted in."),
  line: Count.min(1).nullable().default(null).describe("Null for the whole file."),
  last_line: Count.min(1).nullable().default(null).describe("Where it is more than one line."),
});
export type Place = z.infer<typeof Place>;

export const wholeFile = (path: string): Place => ({ path, side: "after", line: null, last_line: null });

export const NewLineComment = Place.extend({ text: Note });
export type NewLineComment = z.infer<typeof NewLineComment>;

export const LineComment = NewLineComment.extend({ quote: z.string().describe("The start of those lines.") });
export type LineComment = z.infer<typeof LineComment>;

export function placeText({ path, side, line, last_line }: Place): string {
  if (line === null) return path;
  const lines = last_line ? `${line}-${last_line}` : line;
  return `${path}:${lines}${side === "before" ? " (before the change)" : ""}`;
}

const QUOTED = { lines: 3, characters: 200 };

/** The start of a place's lines. Null where the diff does not show both its ends, and for a whole file. */
export function quoteOf(lines: DiffLine[], { side, line, last_line }: Place): string | null {
  if (line === null) return null;
  const last = last_line ?? line;
  const meant = lines.filter((each) => (each[side] ?? 0) >= line && (each[side] ?? 0) <= last);
  if (meant[0]?.[side] !== line || meant.at(-1)?.[side] !== last) return null;
  return meant
    .slice(0, QUOTED.lines)
    .map(({ text }) => headline(text, QUOTED.characters))
    .join("\n");
}

export const SEE_COMMENTS = "See the comments on the code.";

/** As the agent is told it. */
export function commentText(comment: LineComment): string {
  const quoted = comment.quote ? comment.quote.split("\n").map((line) => `> ${line}`) : [];
  return [placeText(comment), ...quoted, comment.text].join("\n");
}
