import fc from "fast-check";
import { expect, test } from "vitest";
import { expectLinear, fill } from "@/test/growth";
import { indexIn } from "./find-text";

test("it agrees with indexOf", () => {
  const runs = fc.array(fc.constantFrom("a".repeat(130), "ab".repeat(70), "a", "b"), { maxLength: 12 });
  const text = runs.map((some) => some.join(""));
  fc.assert(
    fc.property(text, text, text, (before, part, after) => {
      for (const whole of [before + after, before + part + after, before + part.slice(0, -1) + after])
        expect(indexIn(whole, part, 1)).toBe(whole.indexOf(part, 1));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a long near match takes linear time", () =>
  expectLinear(
    (size) => [fill("a", size), `${fill("a", 300)}b${fill("a", size / 4)}`],
    ([text, part]) => expect(indexIn(text, part)).toBe(-1),
  ));
