import { EventEmitter } from "node:events";
import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { FairTurns } from "./fair-turns";

function busyDatabase() {
  const pool = Object.assign(new EventEmitter(), {
    waitingCount: 0,
    totalCount: 1,
    idleCount: 0,
    options: { max: 1 },
  });
  const turns = new FairTurns(pool as never);
  const admitted: string[] = [];
  const call = async (caller: string) => {
    const turn = turns.take(caller);
    if (turn) await turn;
    pool.waitingCount++;
    admitted.push(caller);
  };
  const finishOne = async () => {
    pool.waitingCount--;
    pool.emit("release");
    await tick();
  };
  return { pool, turns, admitted, call, finishOne };
}

test("nobody waits while the database keeps up", () => {
  const { pool, turns } = busyDatabase();
  for (let call = 0; call < 10_000; call++) {
    expect(turns.take("busy")).toBeUndefined();
    pool.emit("release");
  }
});

test("a burst is held back before any of it has reached the database", async () => {
  const { turns } = busyDatabase();
  let admitted = 0;
  for (let sent = 0; sent < 500; sent++) Promise.resolve(turns.take("runaway")).then(() => admitted++);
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
  const { pool, turns } = busyDatabase();
  pool.waitingCount = 100;
  const turn = turns.take("key");
  await tick();
  pool.waitingCount = 0;
  await expect(turn).resolves.toBeUndefined();
});
