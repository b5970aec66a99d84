import fc from "fast-check";
import { expect, test } from "vitest";
import { Sql } from "@/server/db/sql";
import { readLog } from "@/server/engine/store/read-rows";
import { databaseForTest } from "@/test/postgres-fixtures";
import { insertEvents, loadEvents, nextLink, rowsOf } from "./events";

test("any stretch of a log reads as it was written, however its commands fell into rows", async () => {
  const db = await (await databaseForTest("server")).open();
  const runId = "01900000-0000-7000-8000-000000000000";
  const log = [];
  for (const count of [1, 3, 100, 101, 2, 1793, 250, 1]) {
    const links = Array.from({ length: count }, (_, index) => {
      const sequence = log.length + index + 1;
      const data = JSON.stringify({ sequence, text: "Two\nlines\u2028\0 é \ud800" });
      return { sequence, data, hash: nextLink(Buffer.alloc(0), data) };
    });
    log.push(...links.map((link) => ({ ...link, event: JSON.parse(link.data) })));
    const sql = new Sql();
    const head = `WITH head AS (SELECT ${sql.bind(runId, "uuid")} AS id)`;
    await db.query(sql.statement(`${head} ${insertEvents(sql, rowsOf(links))}`));
  }

  const streamed = [];
  for await (const link of readLog(db, runId)) streamed.push({ ...link, event: JSON.parse(link.data) });
  expect(streamed).toEqual(log);
  await fc.assert(
    fc.asyncProperty(fc.nat(300), fc.integer({ min: 1, max: 150 }), async (after, limit) => {
      expect(await loadEvents(db, runId, after, limit)).toEqual(log.slice(after, after + limit));
    }),
    { seed: 1, numRuns: 60 },
  );
  expect(await loadEvents(db, runId, 2 ** 31 - 1, 1000)).toEqual([]);
});
