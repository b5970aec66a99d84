import { EventEmitter } from "node:events";
import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { FairQueue } from "./fair-queue";

function busyDatabase() {
  const pool = Object.assign(new EventEmitter(), {
    waitingCount: 0,
    totalCount: 1,
    idleCount: 0,
    options: { max: 1 },
  });
  const queue = new FairQueue(pool as never);
  const admitted: string[] = [];
  const call = async (caller: string) => {
    const turn = queue.take(caller);
    if (turn) await turn;
    pool.waitingCount++;
    admitted.push(caller);
  };
  const finishOne = async () => {
    pool.waitingCount--;
    pool.emit("release");
    await tick();
  };
  return { pool, queue, admitted, call, finishOne };
}

test("nobody waits while the database keeps up", () => {
  const { pool, queue } = busyDatabase();
  for (let call = 0; call < 10_000; call++) {
    expect(queue.take("busy")).toBeUndefined();
    pool.emit("release");
  }
});

test("a burst is held back before any of it has reached the database", async () => {
  const { queue } = busyDatabase();
  let admitted = 0;
  for (let sent = 0; sent < 500; sent++) Promise.resolve(queue.take("runaway")).then(() => admitted++);
  await tick();
  expect(admitted).toBeLessThan(10);
});

test("a flood keeps the database's line short, and another key is next but one", async () => {
  const { pool, admitted, call, finishOne } = busyDatabase();
  for (let sent = 0; sent < 500; sent++) call("runaway");
  call("other");
  await tick();
  const before = admitted.length;
  expect(pool.waitingCount).toBeLessThan(10);
  await finishOne();
  await finishOne();
  expect(admitted.slice(before)).toEqual(["runaway", "other"]);
  while (pool.waitingCount > 0) await finishOne();
  expect(admitted).toHaveLength(501);
});

test("calls go on when the line empties by failing", async () => {
  const { pool, queue } = busyDatabase();
  pool.waitingCount = 100;
  const turn = queue.take("key");
  await tick();
  pool.waitingCount = 0;
  await expect(turn).resolves.toBeUndefined();
});
