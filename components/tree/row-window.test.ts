import { expect, test } from "vitest";
import { measure } from "./row-window";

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
