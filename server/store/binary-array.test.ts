import { expect, test } from "vitest";
import { DATABASE_KINDS } from "@/test/databases";
import { databaseForTest } from "@/test/postgres-fixtures";
import { Sql } from "./sql";

test.each(DATABASE_KINDS)("text and bytes reach the %s database as they are", async (kind) => {
  const db = await (await databaseForTest(kind)).open();
  const rows = [
    { words: '{"a\\"": "计划 🐢, NULL"}', bytes: Buffer.from([0, 255, 92]) },
    { words: "", bytes: Buffer.alloc(0) },
    { words: null, bytes: null },
  ];
  for (const sent of [rows, []]) {
    const sql = new Sql();
    const table = sql.table(sent, {
      words: ["text", (row) => row.words],
      bytes: ["bytea", (row) => row.bytes],
    });
    expect(await db.query(sql.statement(`SELECT * FROM ${table}`))).toEqual(sent);
  }
});
