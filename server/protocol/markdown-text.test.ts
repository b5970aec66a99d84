import { expect, test } from "vitest";
import { fuzzGrowth } from "@/test/growth";
import { block, inline } from "./markdown-text";

test("a carriage return alone ends a line", () => {
  expect(block("a\rb")).toBe("\n```text\na\nb\n```\n");
});

test("any text stays inside its line or its fence, in linear time", () =>
  fuzzGrowth([..."`\\[a:/ \n\r\u2028", "www"], (text) => {
    const ticks = block(text).match(/`+/g);
    const fences = ticks.filter(({ length }) => length >= ticks[0].length);
    expect([fences.length, /[\r\n\u2028]/.test(inline(text))]).toEqual([2, false]);
  }));
