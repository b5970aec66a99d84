import type { FileChange } from "@/server/protocol/work/evidence";

/** Braces and blank lines are in every change. */
const SAYS_SOMETHING = /[\p{L}\p{N}].*[\p{L}\p{N}]/u;
/** Two changes may well add the same import or two. */
const FEWEST_LINES = 3;

/** `paths` are ours. `most`: it is the bulk of their work, and not one file of it. */
export type Shared = { paths: string[]; most: boolean };

function changedLines({ diff }: FileChange, sign: "+" | "-"): string[] {
  const lines = diff.split("\n").filter((line) => line.startsWith(sign) && SAYS_SOMETHING.test(line));
  return lines.map((line) => line.replace(/\s+/g, ""));
}

/** What a change is known by: the lines that it adds, else those that it removes, else the file that it leaves. */
function marksOf(file: FileChange): string[] {
  const marks = [changedLines(file, "+"), changedLines(file, "-"), [resultOf(file)]];
  return marks.find((some) => some.length > 0) ?? [];
}

const resultOf = ({ after }: FileChange) => `${after?.mode} ${after?.id}`;
const namesOf = ({ path, renamed_from, after, diff }: FileChange) =>
  // An empty file is like any other.
  [path, renamed_from, diff && after?.id].filter((name) => typeof name === "string" && name !== "");

/** Tells whether a change holds another's work, though perhaps edited since: half of all its lines, or of one file's. */
export function workSharedWith(ours: FileChange[]): (theirs: FileChange[]) => Shared | undefined {
  const byName = new Map(
    ours.flatMap((file) => {
      const marks = new Set([...changedLines(file, "+"), ...changedLines(file, "-"), resultOf(file)]);
      return namesOf(file).map((name) => [name, { path: file.path, marks }] as const);
    }),
  );
  return (theirs) => {
    const files = theirs.map((file) => {
      const [marks, our] = [
        marksOf(file),
        namesOf(file)
          .map((name) => byName.get(name))
          .find(Boolean),
      ];
      return {
        path: our?.path ?? "",
        all: marks.length,
        shared: marks.filter((mark) => our?.marks.has(mark)).length,
      };
    });
    const sum = (count: "all" | "shared") => files.reduce((total, file) => total + file[count], 0);
    const most = sum("shared") > 0 && sum("shared") >= sum("all") / 2;
    const held = files.filter(({ all, shared }) =>
      most ? shared > 0 : shared >= Math.max(FEWEST_LINES, all / 2),
    );
    return held.length > 0 ? { paths: held.map(({ path }) => path), most } : undefined;
  };
}
