import { expect, test } from "vitest";
import { inSlots, measure } from "./row-window";

test.each([100, 100_000, 10_000_000])(
  "scrolling to the end of %i rows shows the last at the foot",
  (count) => {
    const { height } = measure(count, 32, 600, 0);

    const { first, end, offset } = measure(count, 32, 600, height - 600);

    expect(height).toBeLessThan(17_000_000);
    expect(end).toBe(count);
    expect(end - first).toBeLessThan(40);
    expect(offset + (end - first) * 32).toBeCloseTo(height, 3);
  },
);

test.each([95, 100, 107])("scrolled from row 100 to %i, the slots stay as they were", (first) => {
  const rowsFrom = (start: number) => Array.from({ length: 30 }, (_, index) => start + index);
  const atRest = inSlots(rowsFrom(100), 30, 100);

  const moving = inSlots(rowsFrom(first), 30, 100);
  const restedAgain = inSlots(rowsFrom(first), 30, first);

  expect(moving.map(({ slot }) => slot)).toEqual(atRest.map(({ slot }) => slot));
  expect(new Set(moving.map(({ slot }) => slot)).size).toBe(30);
  expect(restedAgain.map(({ row }) => row)).toEqual(rowsFrom(first));
  expect(restedAgain).toEqual(expect.arrayContaining(moving));
});
