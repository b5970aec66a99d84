import fc from "fast-check";
import { expect, test } from "vitest";
import { compare, type Row } from "./sections";

function rowsOf(before, after): Row[] {
  return compare(before, after).sections.flatMap(({ pages }) =>
    pages.flatMap(({ rows }) => JSON.parse(rows)),
  );
}

function side(rows: Row[], name: "before" | "after"): string {
  const lines = rows.flatMap((row) => row[name] ?? []);
  return lines.map(({ number, parts }) => (number > 1 ? "\n" : "") + parts.join("")).join("");
}

test("each side of a comparison is its whole text, and rows called the same are the same", () => {
  const line = fc.array(fc.constantFrom("add", "drop", "the", "table", " ", "表"), { maxLength: 6 });
  const text = fc
    .array(line, { maxLength: 40 })
    .map((lines) => lines.map((words) => words.join(" ")).join("\n"));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const rows = rowsOf(before, after);
      expect([side(rows, "before"), side(rows, "after")]).toEqual([before, after]);
      for (const row of rows.filter(({ same }) => same)) expect(row.before.parts).toEqual(row.after.parts);
    }),
    { seed: 1 },
  );
});

test("a reworded line is paired past an inserted one, and only its changed words are marked", () => {
  const rows = rowsOf("Drop the old table today", "Something new\nArchive the old table today");
  expect(rows.map(({ before, after }) => [before?.parts, after?.parts])).toEqual([
    [undefined, ["Something new"]],
    [
      ["", "Drop", " the old table today"],
      ["", "Archive", " the old table today"],
    ],
  ]);
});

test("thousands of scattered changes are each found, and nothing else is called changed", () => {
  const lines = Array.from({ length: 20_000 }, (_, index) => `Step ${index} migrates a table`);
  const [before, after] = [lines, lines.map((line, index) => (index % 10 ? line : `${line} twice`))].map(
    (all) => all.join("\n"),
  );
  expect(compare(before, after)).toMatchObject({ added: 2000, removed: 2000 });
  expect(side(rowsOf(before, after), "after")).toBe(after);
});

test("a change at the end of one enormous line is shown in a small row", () => {
  const text = "word ".repeat(100_000);
  const changed = rowsOf(`${text}keep`, `${text}drop`).filter(({ same }) => !same);
  expect(changed.map(({ after }) => after.parts[1])).toEqual(["drop"]);
});
