import { expect, onTestFinished, test, vi } from "vitest";
import { healthOf } from "./health";

test("a database that hangs fails the check, and is asked once however many ask", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const query = vi.fn(() => new Promise(() => {}));
  const app = { db: { query } } as never;
  const answers = Promise.all([healthOf(app), healthOf(app)]);
  await vi.runAllTimersAsync();
  expect(await answers).toEqual([false, false]);
  expect(query).toHaveBeenCalledOnce();
});
