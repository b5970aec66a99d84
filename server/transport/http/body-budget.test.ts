import { expect, test } from "vitest";
import { BodyBudget } from "./body-budget";

test("a sender past its share waits while others go ahead, and goes on when room is made", async () => {
  const budget = new BodyBudget({ total: 30, each: 20, patienceMs: 60_000 });
  const order: string[] = [];
  const first = await budget.take("runaway", 20);
  const second = budget.take("runaway", 10).then(() => order.push("runaway"));
  await budget.take("other", 10).then(() => order.push("other"));
  first.shrinkTo(10);
  await second;
  expect(order).toEqual(["other", "runaway"]);
});

test("with no room in time the answer is 429, and giving a share back twice frees it once", async () => {
  const budget = new BodyBudget({ total: 10, each: 10, patienceMs: 1 });
  const share = await budget.take("one", 10);
  share.shrinkTo(0);
  share.shrinkTo(0);
  await budget.take("two", 10);
  await expect(budget.take("three", 1)).rejects.toMatchObject({ code: "rate_limited" });
});
