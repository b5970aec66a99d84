import { randomBytes } from "node:crypto";
import { chmodSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { DATABASE_KINDS, sharedPostgres } from "@/test/harness/databases";
import { column, databaseForTest } from "@/test/postgres-fixtures";
import { assertSuitable } from "./postgres-server";

describe.each(DATABASE_KINDS)("the %s database", (kind) => {
  test("is PostgreSQL 15 or later, set to keep what it acknowledges, and usable under the start-up lock", async () => {
    const database = await (await databaseForTest(kind)).open();
    const [settings] = await database.withStartupLock(() =>
      database.query({
        text: `SELECT current_setting('server_version_num')::int >= 150000 AS recent, current_setting('fsync') AS fsync,
                      current_setting('synchronous_commit') AS commit, current_setting('server_encoding') AS encoding`,
      }),
    );
    expect(settings).toEqual({ recent: true, fsync: "on", commit: "on", encoding: "UTF8" });
    expect(database.kind).toBe(kind);
  });

  test("gives each of many callers its own answer or error, small or large", async () => {
    const database = await (await databaseForTest(kind)).open();
    const divide = (by: number) =>
      database
        .query({ name: "divide", text: "SELECT $1::int * $1 / $1 AS n", values: [by] })
        .catch((error) => error.code);
    const divisors = Array.from({ length: 3000 }, (_, n) => (n % 2) * n);
    expect(await Promise.all(divisors.map(divide))).toEqual(divisors.map((n) => (n ? [{ n }] : "22012")));

    const sent = randomBytes(16 * 2 ** 20);
    const [{ back }] = await database.query({ text: "SELECT $1::bytea AS back", values: [sent] });
    expect(sent.equals(back)).toBe(true);
  });

  test("rolls back what a lost connection left open, and prepares statements again", async () => {
    const database = await (await databaseForTest(kind)).open();
    await database.query({ text: "CREATE TABLE notes (n int)" });
    const count = { name: "count", text: "SELECT count(*)::int AS n FROM notes" };
    await database.query(count);
    const client = await database.pool.connect();
    await client.query("BEGIN; INSERT INTO notes VALUES (1)");
    client.release(true);
    expect(await database.query(count)).toEqual([{ n: 0 }]);
  });

  test("ends a query that passes the deadline, and carries on", async () => {
    const database = await (await databaseForTest(kind)).open({ deadlineMs: 3000 });
    await database.query({ text: "CREATE TABLE notes AS SELECT 1 AS n" });
    await expect(
      database.prisma.$executeRaw`DO $$ BEGIN INSERT INTO notes VALUES (2); LOOP END LOOP; END $$`,
    ).rejects.toThrow(/did not finish|statement timeout/);
    await expect.poll(() => column(database, "SELECT n FROM notes"), { timeout: 30_000 }).toEqual([1]);
  });
});

describe("a PostgreSQL server", () => {
  const nameIn = (url: string) => new URL(url).pathname.slice(1);

  test("lets replicas start together, one at a time under the lock", async () => {
    const place = await databaseForTest("server");
    const replicas = await Promise.all([place.open(), place.open(), place.open()]);
    const steps: string[] = [];
    await Promise.all(
      replicas.map((replica) =>
        replica.withStartupLock(async () => {
          steps.push("in");
          await replica.query({ text: "SELECT pg_sleep(0.05)" });
          steps.push("out");
        }),
      ),
    );
    expect(steps.join(" ")).toBe("in out in out in out");
  });

  test("delivers notifications and answers queries again after every connection was dropped", async () => {
    const place = await databaseForTest("server");
    const database = await place.open();
    const heard: string[] = [];
    await database.listen("Run changes", (payload) => heard.push(payload));
    const send = async (payload: string) => {
      await database.query({ text: "SELECT pg_notify('Run changes', $1)", values: [payload] });
      return heard;
    };
    await expect.poll(() => send("before"), { timeout: 30_000 }).toContain("before");

    await (await sharedPostgres()).execute(
      `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${nameIn(place.url)}'`,
    );
    await expect.poll(() => send("after"), { timeout: 30_000 }).toContain("after");
  });

  test("commits synchronously and in UTC whatever the database's defaults", async () => {
    const place = await databaseForTest("server");
    const alter = `ALTER DATABASE ${nameIn(place.url)} SET`;
    await (await sharedPostgres()).execute(
      `${alter} synchronous_commit = off; ${alter} timezone = 'Asia/Tokyo'`,
    );
    const database = await place.open();
    expect(await column(database, "SHOW synchronous_commit")).toEqual(["on"]);
    expect(await column(database, "SHOW timezone")).toEqual(["UTC"]);
  });

  test("is refused clearly when it is missing, not UTF8, too old or a standby", async () => {
    const place = await databaseForTest("server");
    const server = await sharedPostgres();
    const latin = `${nameIn(place.url)}_latin`;
    await expect(place.open({ url: server.url(latin) })).rejects.toThrow(/DATABASE_URL: .* does not exist/);

    await server.execute(`CREATE DATABASE ${latin} ENCODING 'LATIN1' TEMPLATE template0`);
    onTestFinished(async () => void (await server.execute(`DROP DATABASE ${latin} WITH (FORCE)`)));
    await expect(place.open({ url: server.url(latin) })).rejects.toThrow("LATIN1. Countersign needs UTF8");

    const good = { version: 15, encoding: "UTF8", fsync: true, standby: false };
    expect(() => assertSuitable({ ...good, version: 14 })).toThrow("PostgreSQL 14. Countersign needs 15");
    expect(() => assertSuitable({ ...good, standby: true })).toThrow("read-only standby");
  });
});

test("a data folder that other programs use keeps its permissions", async () => {
  const { folder, open } = await databaseForTest("server");
  mkdirSync(join(folder.root, "another program"));
  chmodSync(folder.root, 0o755);
  await open();
  expect(statSync(folder.root).mode & 0o777).toBe(0o755);
});
