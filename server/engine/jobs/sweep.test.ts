import { expect, test, vi } from "vitest";
import { log } from "@/server/log";
import { sweep } from "./sweep";

test("rows that keep failing at the head of the line hold up none behind them, and are reported", async () => {
  const warn = vi.spyOn(log, "warn").mockImplementation(() => {});
  const broken = Array(450).fill("broken");
  let due = [...broken, ...Array.from({ length: 450 }, (_, index) => `row ${index}`)];
  const handle = vi.fn(async (row: string) => {
    if (row === "broken") throw new Error("Unreadable");
    due = due.filter((other) => other !== row);
  });

  await sweep({ findDue: async (limit) => due.slice(0, limit), keyOf: (row) => row, handle });

  expect(due).toEqual(broken);
  expect(handle).toHaveBeenCalledTimes(451);
  expect(warn.mock.calls).toMatchObject([
    [{ id: "broken", err: { message: "Unreadable" } }, expect.any(String)],
  ]);
});
