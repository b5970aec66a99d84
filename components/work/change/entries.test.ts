import { expect, test } from "vitest";
import { editedFile } from "@/test/sample-change";
import { listEntries } from "./entries";
import { treeRows } from "./tree-rows";

const attemptOf = (attempt: number, files, base = "base") => ({
  attempt,
  observed: { base, files: files.map((file) => ({ characters: 10, ...file })) },
});

test("the files are in the order of their tree, where a folder that holds only another shares its row", () => {
  const paths = ["a.md", "src/app/ui/b.ts", "src/app/a.ts", "src-old/c.ts", "__proto__/x"];
  const entries = listEntries(
    attemptOf(
      1,
      paths.map((path) => editedFile(path, null, "x")),
    ),
  );
  const rows = treeRows(entries, new Set());
  expect(rows.map(({ name, depth }) => " ".repeat(depth) + name)).toEqual([
    "__proto__",
    " x",
    "src/app",
    " ui",
    "  b.ts",
    " a.ts",
    "src-old",
    " c.ts",
    "a.md",
  ]);
  expect(rows.flatMap(({ entry }) => entry ?? [])).toEqual(entries);
  expect(treeRows(entries, new Set(["src/app/"]))).toHaveLength(6);
});

test("each file says how it stands to an earlier attempt, and is compared only on the same base", () => {
  const same = editedFile("same", "a", "b");
  const executable = { ...same, path: "mode", after: { ...same.after, mode: "100755" } };
  const then = [
    same,
    { ...same, path: "mode" },
    ...["edited", "rebased", "undone", "old"].map((path) => editedFile(path, "a", "b")),
  ];
  const now = [
    same,
    executable,
    editedFile("edited", "a", "c"),
    editedFile("rebased", "z", "b"),
    editedFile("first", "a", "b"),
    editedFile("renamed", "a", "b", { renamed_from: "old" }),
  ];
  const stand = (base: string) =>
    listEntries(attemptOf(2, now, base), attemptOf(1, then)).map(({ file, since, earlier }) => [
      file.path,
      since,
      earlier?.index,
    ]);
  expect(stand("base")).toEqual([
    ["edited", "changed", 2],
    ["first", "first", undefined],
    ["mode", "changed", 1],
    ["rebased", "rebased", undefined],
    ["renamed", "changed", 5],
    ["same", "same", undefined],
    ["undone", "undone", 4],
  ]);
  expect(stand("another").at(-1)).toEqual(["undone", "undone", undefined]);
});

test("diffs are read in small stretches, and a large one alone", () => {
  const files = Array.from({ length: 60 }, (_, at) =>
    editedFile(`f${at + 10}`, null, "x", at === 30 ? { characters: 1e6 } : {}),
  );
  const stretches = listEntries(attemptOf(1, files)).map(({ source }) => `${source.start}-${source.end}`);
  expect([...new Set(stretches)]).toEqual(["0-25", "25-30", "30-31", "31-56", "56-60"]);
});
