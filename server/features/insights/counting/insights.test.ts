import fc from "fast-check";
import { v7 as uuid } from "uuid";
import { expect, test } from "vitest";
import {
  addDays,
  dayAt,
  idsOfDay,
  monthEnd,
  monthStart,
  spansOf,
} from "@/server/features/insights/wire/period";
import { percent, wilson } from "@/server/features/insights/wire/rate";
import { timeOfId } from "@/server/protocol/ids";
import { authorLabel } from "./tally";

test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])("%i of %i has the interval from %d to %d", (count, of, low, high) => {
  expect(wilson(count, of)).toEqual({
    rate: count / of,
    low: expect.closeTo(low, 4),
    high: expect.closeTo(high, 4),
  });
});

test("no sample gives no rate", () => {
  expect(wilson(0, 0)).toBeNull();
});

test("only none reads as 0%, and only all as 100%", () => {
  expect([0, 0.0001, 0.004, 0.5, 0.996, 0.9999, 1].map(percent).join(" ")).toBe(
    "0% <0.1% 0.4% 50% 99.6% >99.9% 100%",
  );
});

test("a period's spans hold each of its days once, and at most 60 of them singly", () => {
  fc.assert(
    fc.property(fc.nat(800), fc.nat(800), (start, length) => {
      const from = addDays("2023-12-01", start);
      const spans = spansOf({ from, to: addDays(from, length) });
      const daysIn = (span) => (Date.parse(span.to) - Date.parse(span.from)) / 86_400_000 + 1;
      const days = spans.flatMap((span) =>
        Array.from({ length: daysIn(span) }, (_, n) => addDays(span.from, n)),
      );
      expect(days).toEqual(Array.from({ length: length + 1 }, (_, n) => addDays(from, n)));
      for (const span of spans.filter(({ monthly }) => monthly))
        expect([span.from, span.to]).toEqual([monthStart(span.from), monthEnd(span.to)]);
      expect(spans.reduce((sum, span) => sum + (span.monthly ? 0 : daysIn(span)), 0)).toBeLessThanOrEqual(60);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each(["2026-03-01T00:00:00.000Z", "2026-03-01T23:59:59.999Z"])(
  "an id made at %s is of that day",
  (at) => {
    const id = uuid({ msecs: Date.parse(at) });
    const [first, beyond] = idsOfDay("2026-03-01");
    expect([dayAt(timeOfId(id)), id >= first, id < beyond]).toEqual(["2026-03-01", true, true]);
  },
);

test("an author is named by model, else by family, in text that a database keeps as it is", () => {
  expect(authorLabel({ name: "x", model: null, family: "openai" })).toBe("openai");
  expect(authorLabel({ name: null, model: "a\0b\ud800🙂", family: null })).toBe("a\uFFFDb\uFFFD🙂");
});
