import type { FileChange } from "@/server/protocol/work/evidence";

/** Braces and blank lines are in every change. */
const SAYS_SOMETHING = /[\p{L}\p{N}].*[\p{L}\p{N}]/u;

function changedLines({ diff }: FileChange): string[] {
  const lines = diff.split("\n").filter((line) => /^[+-]/.test(line) && SAYS_SOMETHING.test(line));
  return lines.map((line) => line.replace(/\s+/g, ""));
}

/**
 * Whether a change holds another's work, though perhaps edited since: one file just as the other left it, or half
 * of the lines that the other changed in one file. A wrong yes only brings in a person, or that work's request.
 */
export function workSharedWith(ours: FileChange[]): (theirs: FileChange[]) => boolean {
  const resultOf = ({ path, after }: FileChange) => `${after?.id} ${path}`;
  const [results, lines] = [new Set(ours.map(resultOf)), new Set(ours.flatMap(changedLines))];
  return (theirs) =>
    theirs.some((file) => {
      const changed = changedLines(file);
      const shared = changed.filter((line) => lines.has(line)).length;
      return results.has(resultOf(file)) || (shared > 0 && shared >= changed.length / 2);
    });
}
