import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { throttleChanges } from "./throttle";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a stream of changes comes in few rounds that lose nothing, and a change after it comes at once", () => {
  const rounds = [];
  const tell = throttleChanges((changes) => rounds.push(changes));
  const ids = Array.from({ length: 400 }, (_, index) => `run-${index}`);

  for (const id of ids) {
    tell({ run_ids: [id], inbox: id === "run-200" });
    vi.advanceTimersByTime(25);
  }
  vi.runAllTimers();

  expect(rounds.length).toBeLessThan(30);
  expect(rounds.flatMap(({ run_ids }) => run_ids)).toEqual(ids);
  expect(rounds.filter(({ inbox }) => inbox)).toHaveLength(1);

  tell({ run_ids: ["later"], inbox: false });
  expect(rounds.at(-1)).toEqual({ run_ids: ["later"], inbox: false });
});
