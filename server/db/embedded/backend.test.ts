import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { dataFolder } from "@/local/data-folder";
import type { Database } from "@/server/db/database";
import { column, databaseForTest, runScript } from "@/test/postgres-fixtures";
import { COMMITS_BETWEEN_UPKEEP, diskGuard, UPKEEP_INTERVAL_MS } from "./upkeep";

const children = vi.hoisted(() => [] as import("node:child_process").ChildProcess[]);
vi.mock("node:child_process", async (original) => {
  const real = await original<typeof import("node:child_process")>();
  return { ...real, fork: (...given) => children[children.push(real.fork(...given)) - 1] };
});

const modeOf = (path: string) => statSync(path).mode & 0o777;
const socketFolder = (database: Database) => database.pool.options.host;
const ENDLESS = "DO $$ BEGIN LOOP END LOOP; END $$";

test("a first start works in a long path with spaces, and only the owner can reach the data or the socket", async () => {
  const place = await databaseForTest("embedded");
  const folder = dataFolder({ COUNTERSIGN_DATA: join(place.folder.root, "my plans é ".repeat(12), "data") });
  const longTemporary = join(place.folder.root, "t".repeat(120));
  mkdirSync(longTemporary);
  vi.stubEnv("TMPDIR", longTemporary);
  onTestFinished(() => void vi.unstubAllEnvs());

  const database = await place.open({ folder });

  expect(await database.prisma.run.count()).toBe(0);
  expect([folder.root, folder.database, socketFolder(database)].map(modeOf)).toEqual([0o700, 0o700, 0o700]);
  await database.close();
  expect(existsSync(socketFolder(database))).toBe(false);
});

test("an open data folder is closed to others, and a second server is refused until the first stops", async () => {
  const place = await databaseForTest("embedded");
  chmodSync(place.folder.root, 0o755);
  const first = await place.open();
  expect(modeOf(place.folder.root)).toBe(0o700);

  await expect(place.open()).rejects.toThrow(`Another Countersign server is using ${place.folder.root}`);
  expect(await column(first, "SELECT 1")).toEqual([1]);
  await first.close();
  expect(await column(await place.open(), "SELECT 1")).toEqual([1]);
});

test("the engine keeps nothing of what it has answered", async () => {
  const database = await (await databaseForTest("embedded")).open();
  const megabytes = () => Number(execFileSync("ps", ["-o", "rss=", "-p", `${children.at(-1).pid}`])) / 1024;
  async function read(count: number) {
    for (let done = 0; done < count; done++)
      await column(database, "SELECT repeat('x', 1000) FROM generate_series(1, 1000)");
  }
  await read(40);
  const before = megabytes();
  await read(120);
  expect(megabytes() - before).toBeLessThan(70);
});

test("a damaged database is reported and never replaced by an empty one", async () => {
  const { folder, open } = await databaseForTest("embedded");
  renameSync(join(folder.database, "PG_VERSION"), join(folder.root, "kept"));
  const before = readdirSync(folder.database);
  await expect(open()).rejects.toThrow(/Cannot open the database in .*PG_VERSION is missing/);
  expect(readdirSync(folder.database)).toEqual(before);
});

test("when the server is killed during an endless query, its engine ends and the next server starts", async () => {
  const place = await databaseForTest("embedded");
  const server = runScript(
    `import { dataFolder } from "@/local/data-folder";
     import { openDatabase } from "@/server/db/database";
     const database = await openDatabase({ folder: dataFolder(), deadlineMs: 600_000 });
     await database.query({ text: "CREATE TABLE notes AS SELECT 1 AS n" });
     database.query({ text: process.env.ENDLESS });
     setImmediate(() => console.log(database.pool.options.host));`,
    { COUNTERSIGN_DATA: place.folder.root, ENDLESS },
  );
  const [socket] = await once(server.stdout, "data");
  server.kill("SIGKILL");
  await server;

  // The old engine holds a lock for as long as it lives.
  expect(await column(await place.open(), "SELECT n FROM notes")).toEqual([1]);
  expect(existsSync(String(socket).trim())).toBe(false);
});

test("a killed engine restarts with every acknowledged write, and only the query in flight fails", async () => {
  const database = await (await databaseForTest("embedded")).open();
  await database.query({ text: "CREATE TABLE notes (n int)" });
  const write = async (n: number) => {
    await database.query({ name: "write", text: "INSERT INTO notes VALUES ($1)", values: [n] });
    if (n % 100 === 50) children.at(-1).kill("SIGKILL");
    return n;
  };

  const results = await Promise.allSettled(Array.from({ length: 300 }, (_, n) => write(n)));

  const acknowledged = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  expect(acknowledged.length).toBeGreaterThanOrEqual(297);
  expect(await column(database, "SELECT n FROM notes")).toEqual(expect.arrayContaining(acknowledged));
});

test("the engine outlasts a signal to the process group, and the loss of its socket", async () => {
  const database = await (await databaseForTest("embedded")).open();
  const engine = children.at(-1);
  engine.kill("SIGINT");
  engine.kill("SIGTERM");
  expect(await column(database, "SELECT 1")).toEqual([1]);
  expect(children.at(-1)).toBe(engine);

  rmSync(socketFolder(database), { recursive: true });
  (await database.pool.connect()).release(true);
  expect(await column(database, "SELECT 2")).toEqual([2]);
});

test("there is one connection, so nobody sees or joins another's transaction", async () => {
  const database = await (await databaseForTest("embedded")).open();
  await database.query({ text: "CREATE TABLE notes (n int)" });
  const client = await database.pool.connect();
  await client.query("BEGIN; INSERT INTO notes VALUES (1)");
  const outsider = column(
    database,
    "INSERT INTO notes VALUES (2) RETURNING (SELECT count(*)::int FROM notes)",
  );
  await client.query("ROLLBACK");
  expect(database.pool.totalCount).toBe(1);
  client.release();

  expect(await outsider).toEqual([0]);
  expect(await column(database, "SELECT n FROM notes")).toEqual([2]);
});

test.each([
  [
    "after enough commits",
    (database) => Array.from({ length: COMMITS_BETWEEN_UPKEEP }, database.countCommit),
  ],
  ["on a timer", () => vi.advanceTimersByTime(UPKEEP_INTERVAL_MS)],
])("it vacuums, analyses and checkpoints %s", async (_when, trigger) => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const database = await (await databaseForTest("embedded")).open();
  await database.query({ text: "CREATE TABLE notes AS SELECT generate_series(1, 5000) AS n" });
  await database.query({ text: "DELETE FROM notes WHERE n > 10" });
  const [written] = await column(database, "SELECT pg_current_wal_lsn()");
  const state = () =>
    database.query({
      text: `SELECT pg_relation_size('notes') = 8192 AS vacuumed, redo_lsn >= $1 AS checkpointed,
                    EXISTS (SELECT FROM pg_stats WHERE tablename = 'notes') AS analysed
             FROM pg_control_checkpoint()`,
      values: [written],
    });
  expect(await state()).toEqual([{ vacuumed: false, analysed: false, checkpointed: false }]);

  trigger(database);

  await expect
    .poll(state, { timeout: 30_000 })
    .toEqual([{ vacuumed: true, analysed: true, checkpointed: true }]);
});

test("writes are refused below the floor of free disk space", () => {
  expect(diskGuard(import.meta.dirname, 0)).not.toThrow();
  expect(diskGuard(import.meta.dirname, 2 ** 40)).toThrow(
    expect.objectContaining({ code: "unavailable", message: expect.stringContaining("Free some space") }),
  );
});
