import { expect, test } from "vitest";
import { steadyRows } from "./steady-rows";

const shown = (fetched: string, onScreen: string) =>
  steadyRows(
    [...fetched].map((id) => ({ id })),
    new Set(onScreen),
  )
    .map(({ id }) => id)
    .join("");

test.each([
  ["appears in an empty list", "X", "", "X"],
  ["appears on top of a short list", "Xab", "ab", "Xab"],
  ["waits above or inside a long list", "XabcYdef", "abcdef", "abcdef"],
  ["appears at the end of a long list", "abcdefX", "abcdef", "abcdefX"],
  ["appears once the list has become short", "Xab", "abcdef", "Xab"],
])("an arrival %s", (_, fetched, onScreen, expected) => {
  expect(shown(fetched, onScreen)).toBe(expected);
});
