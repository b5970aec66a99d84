import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzzGrowth } from "@/test/growth";
import { wordsToFind, wordsToIndex } from "./words";

function finds(search: string, plan) {
  const [indexed, wanted] = [wordsToIndex("", plan), wordsToFind(search)];
  return wanted.length > 0 && wanted.every((word) => indexed.some((each) => each.startsWith(word)));
}

test.each([
  ["ORDERS migr", "Migrate the `orders_v2` table"],
  ["cafe strasse", "Café an der Straße"],
  ["ΟΔΟΣ", "οδοστρωτήρας"],
  ["база", "База данных"],
  ["数据库", "先备份订单数据库再迁移"],
  ["移", "先备份订单数据库再迁移"],
  ["データベース api", "新APIでﾃﾞｰﾀﾍﾞｰｽを移行する"],
  ["데이터", "데이터베이스를 옮긴다"],
  ["ข้อมูล", "ย้ายฐานข้อมูลใหม่"],
  ["second", { steps: [{ note: "first\nsecond" }] }],
  ["after", "before\0after"],
])("%s is found", (search, plan) => {
  expect(finds(search, plan)).toBe(true);
});

test.each([
  ["orders users", "Migrate the orders table"],
  ["grate", "Migrate"],
  ["据数", "数据库"],
  ["' & | :*", "' & | :*"],
])("%s is not found", (search, plan) => {
  expect(finds(search, plan)).toBe(false);
});

test("any text finds itself, by words that need no escaping", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 60 }), (text) => {
      const words = wordsToFind(text);
      for (const word of [...words, ...wordsToIndex(text, null)])
        expect(word).toMatch(/^[\p{L}\p{N}\p{M}]+$/u);
      expect(finds(text, text)).toBe(words.length > 0);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a word is found after any text, which is indexed in linear time", () =>
  fuzzGrowth(
    [..."aé1漢ก \u0301\u0323\uFF9E\uFDFA"],
    (text) => expect(finds("orders", `${text} orders`)).toBe(true),
    {
      runs: 30,
      size: 24_000,
    },
  ));
