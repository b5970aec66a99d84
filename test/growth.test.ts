import { expect, test } from "vitest";
import { expectLinear, fill, fuzzGrowth } from "./growth";

test("linear work passes, however slow", async () => {
  const slow = (text: string) => Array.from({ length: 20 }, () => [...text].reverse().join(""));
  await expect(expectLinear((size) => fill("ab", size), slow)).resolves.toBeUndefined();
});

test("the fuzzer finds a pattern that backtracks", async () => {
  const trim = (text: string) => text.replace(/\s+$/, "");
  await expect(fuzzGrowth([" ", "x"], trim, { size: 24_000 })).rejects.toThrow("grows faster than the input");
});
