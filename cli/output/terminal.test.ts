import { expect, test } from "vitest";
import { expectLinear, fill, fuzzGrowth } from "@/test/growth";
import { indented, oneLine, printable } from "./terminal";

test.each([
  ["a\rb\r\nc\u2028d\x85e\ff", "a\nb\nc\nd\ne\nf"],
  ["\x1b[1;31mred\x1b[0m\x1b(B \x9b2Jtext", "red text"],
  ["\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07", "link"],
  ["\x1b]0;never ends\nDrop it.\x07", "]0;never ends\nDrop it."],
])("%j prints as %j", (text, printed) => expect(printable(text)).toBe(printed));

test("a carriage return cannot start a line outside the margin, or join two words", () => {
  expect([indented("a\rApproved"), oneLine("a\rb")]).toEqual(["  a\n  Approved", "a b"]);
});

test("nothing that drives a terminal is left, in linear time", async () => {
  await expectLinear((size) => `\x1b${fill(";#", size)}`, printable);
  const bits = [..."\x1b\x9b\x9d\x07[];#1m\\ \r\n\u202e", "\x1b]", "\x1b["];
  await fuzzGrowth(bits, (text) =>
    expect(/[^\P{Cc}\n]|\u202e/u.test(indented(text) + oneLine(text))).toBe(false),
  );
});
