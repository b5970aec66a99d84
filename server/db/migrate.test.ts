import { describe, expect, test } from "vitest";
import { missingSql, readSchema } from "@/scripts/schema-diff";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { column, databaseForTest } from "@/test/postgres-fixtures";
import { migrate, readMigrations } from "./migrate";

const shipped = readMigrations();
const next = { name: "9999_notes", sql: "CREATE TABLE notes (n int);" };
const HISTORY = "SELECT migration_name FROM _prisma_migrations ORDER BY 1";

test("the migrations make exactly the schema", async () => {
  expect(await missingSql(shipped), "Run: npm run db:migration -- NAME").toBeUndefined();
});

test("a change to the schema is found, and settled by its migration, with partial and GIN indexes too", async () => {
  const content = `model Probe {
    id    Int @id
    done  DateTime?
    words Unsupported("tsvector")?
    @@index([id], where: raw("(done IS NULL)"))
    @@index([words], type: Gin)
  }`;
  const schema = [...readSchema(), { path: "probe.prisma", content }];
  const sql = await missingSql(shipped, schema);
  expect(sql).toContain('USING GIN ("words")');
  expect(sql).toContain("WHERE (done IS NULL)");
  expect(await missingSql([...shipped, { name: next.name, sql }], schema)).toBeUndefined();
});

describe.each(DATABASE_KINDS)("on the %s database", (kind) => {
  test("each migration is applied once, and a failed one leaves nothing behind", async () => {
    const database = await (await databaseForTest(kind)).open();
    const broken = { ...next, sql: `${next.sql} SELECT 1 / 0;` };
    await expect(migrate(database.pool, [...shipped, broken])).rejects.toThrow("9999_notes failed: division");

    await migrate(database.pool, [...shipped, next]);
    await migrate(database.pool, [...shipped, next]);
    expect(await column(database, HISTORY)).toEqual([...shipped, next].map(({ name }) => name));

    await expect(migrate(database.pool, [...shipped, broken])).rejects.toThrow("different or unfinished");
  });

  test("data from a newer version is refused untouched", async () => {
    const place = await databaseForTest(kind);
    const database = await place.open();
    await migrate(database.pool, [...shipped, next]);
    const before = await column(database, HISTORY);

    const other = { name: "9998_other", sql: "CREATE TABLE other ();" };
    await expect(migrate(database.pool, [...shipped, other])).rejects.toThrow("newer version");
    expect(await column(database, HISTORY)).toEqual(before);
    expect(await column(database, "SELECT to_regclass('other')")).toEqual([null]);

    await database.close();
    await expect(place.open()).rejects.toThrow("newer version");
    await expect(place.open(), "the refusal let go of its locks").rejects.toThrow("newer version");
  });
});
