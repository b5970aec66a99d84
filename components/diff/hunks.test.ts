import { expect, test } from "vitest";
import { listHunks } from "./hunks";

function shown(diff: string) {
  const rows = listHunks(diff).flatMap(({ pages }) => pages.flatMap((page) => JSON.parse(page.rows)));
  return rows.map(({ same, note, before, after }) => {
    const { number, parts } = before ?? after;
    return [note ? "note" : same ? " " : before ? "-" : "+", number, parts.join("")];
  });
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
  expect(shown("+// a\r-run()\u202e\u200b\u00a0\u2028x\r\n")).toEqual([
    ["+", 1, "// a⟨U+000D⟩-run()⟨U+202E⟩⟨U+200B⟩⟨U+00A0⟩⟨U+2028⟩x␍"],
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
