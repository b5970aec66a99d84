import fc from "fast-check";
import { expect, test } from "vitest";
import { diffLines } from "@/server/protocol/work/diff-lines";
import { hunksBetween } from "@/test/sample-change";
import { interdiff } from "./interdiff";

const between = (base: string, older: string, newer: string, context = 3) =>
  interdiff(diffLines(hunksBetween(base, older, context)), diffLines(hunksBetween(base, newer, 3)));

const linesOf = (text: string) => text.match(/.*\n|.+/g) ?? [];

test("applied to the earlier result, it gives the later one, and every line has its true number", () => {
  const edit = fc.record({
    at: fc.nat(40),
    drop: fc.nat(3),
    add: fc.array(fc.constantFrom("a", "b", "\\ c", ""), { maxLength: 3 }),
  });
  const version = fc.record({
    edits: fc.array(edit, { maxLength: 4 }),
    ending: fc.constantFrom("\n", "\n", ""),
  });
  const textOf = (size: number, { edits, ending }) => {
    const lines = Array.from({ length: size }, (_, at) => `line ${at % 17}`);
    for (const { at, drop, add } of edits) lines.splice(at, drop, ...add);
    return lines.length > 0 ? lines.join("\n") + ending : "";
  };
  fc.assert(
    fc.property(fc.nat(40), version, version, version, fc.nat(6), (size, first, second, third, context) => {
      const [base, older, newer] = [{ ...first, edits: [] }, second, third].map((each) => textOf(size, each));
      const lines = between(base, older, newer, context);
      const [old, fresh] = [linesOf(older), linesOf(newer)];
      lines.forEach(({ text, before, after }, index) => {
        const whole =
          lines[index + 1]?.sign === null && lines[index + 1].text.startsWith("\\") ? text : `${text}\n`;
        if (before) expect(old[before - 1]).toBe(whole);
        if (after) expect(fresh[after - 1]).toBe(whole);
      });
      const untouched = (all: string[], sign: string, side: string) =>
        all.filter((_, at) => !lines.some((line) => line.sign === sign && line[side] === at + 1));
      expect(untouched(old, "-", "before")).toEqual(untouched(fresh, "+", "after"));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("what both attempts changed alike is not shown", () => {
  const base = Array.from({ length: 30 }, (_, at) => `${at + 1}\n`).join("");
  const older = base.replace("2\n", "two\nand a half\n");
  const changed = between(base, older, older.replace("25\n", "x\n")).filter(
    ({ sign }) => sign && sign !== " ",
  );
  expect(changed).toEqual([
    { sign: "-", text: "25", before: 26, after: null },
    { sign: "+", text: "x", before: null, after: 26 },
  ]);
});

test("diffs that disagree about their base are not compared", () => {
  expect(interdiff(diffLines("@@ -1 +1 @@\n-a\n+b\n"), diffLines("@@ -1 +1 @@\n-c\n+b\n"))).toBeNull();
});
