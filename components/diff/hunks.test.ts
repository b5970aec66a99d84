import { expect, test } from "vitest";
import { showDiff } from "./hunks";

const rowsOf = (diff: string, path = "notes") =>
  showDiff(path, diff).sections.flatMap(({ pages }) => pages.flatMap((page) => JSON.parse(page.rows)));

function shown(diff: string) {
  const line = (sign, { number, parts }) => [sign, number, parts.join("")];
  return rowsOf(diff).flatMap(({ same, note, before, after }) =>
    same
      ? [line(note ? "note" : " ", after)]
      : [before && line("-", before), after && line("+", after)].filter(Boolean),
  );
}

test("lines are numbered from their hunk's header, and one that looks like a header stays a line", () => {
  expect(shown("@@ -7,2 +9,2 @@ f()\n a\n--- b\n+@@ -1 +1 @@\n\\ No newline\n@@ -20 +30 @@\n+c\n")).toEqual([
    ["note", null, "@@ -7,2 +9,2 @@ f()"],
    [" ", 9, "a"],
    ["-", 8, "-- b"],
    ["+", 10, "@@ -1 +1 @@"],
    ["note", null, "\\ No newline"],
    ["note", null, "@@ -20 +30 @@"],
    ["+", 30, "c"],
  ]);
});

test("no character hides code, or passes it off as another line", () => {
  const diff = "+// a\r-run()\u202e\u200b\u00a0\u2028x\r\n";
  expect(shown(diff)).toEqual([["+", 1, "// a⟨U+000D⟩-run()⟨U+202E⟩⟨U+200B⟩⟨U+00A0⟩⟨U+2028⟩x␍"]]);
  expect(rowsOf(diff, "a.js")[0].after.colours.slice(0, 2)).toEqual([
    [4, "hljs-comment"],
    [12, "revealed"],
  ]);
});

test("a very long line is all there", () => {
  const line = "ab ".repeat(10_000);
  expect(
    shown(`+${line}`)
      .map(([, , text]) => text)
      .join(""),
  ).toBe(line);
});

test("each side is coloured as its own text, so a removed comment mark does not grey out live code", () => {
  const [, { before, after }] = rowsOf("-/*\n return\n-*/\n", "src/a.ts");
  expect([before.colours, after.colours]).toEqual([[[6, "hljs-comment"]], [[6, "hljs-keyword"]]]);
});

test("a comparison offers comments only on lines that the attempt's own diff holds", () => {
  const [earlier, later] = ["@@ -1 +1 @@\n-a\n+b\n", "@@ -9 +9 @@\n-y\n+z\n"];
  expect(showDiff("f", later, earlier)).toMatchObject({
    added: 2,
    removed: 2,
    lines: { before: [], after: [9] },
  });
  expect(showDiff("f", later).lines).toEqual({ before: [9], after: [9] });
});
