import type fs from "node:fs";
import { existsSync, fstatSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { column, databaseForTest, runScript } from "@/test/postgres-fixtures";
import { createCluster, openCluster } from "./durable";

// The real calls still happen; the test only sees which files they were for.
const seen = vi.hoisted(() => [] as (number | "rename")[]);
vi.mock("node:fs", async (original) => {
  const real = await original<typeof fs>();
  return {
    ...real,
    fsyncSync(descriptor: number) {
      real.fsyncSync(descriptor);
      seen.push(fstatSync(descriptor).ino);
    },
    renameSync(from: string, to: string) {
      real.renameSync(from, to);
      seen.push("rename");
    },
  };
});

const inodesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => statSync(join(folder, name)).ino);

test("every commit has synced the write-ahead log once by the time it returns, and a read syncs nothing", async () => {
  const { folder } = await databaseForTest("embedded");
  const db = await openCluster(folder.database);
  await db.exec("CREATE TABLE notes (n int)");
  const log = inodesIn(join(folder.database, "pg_wal"));
  for (let n = 0; n < 25; n++) {
    seen.length = 0;
    await db.query("INSERT INTO notes VALUES ($1)", [n]);
    await db.query("SELECT * FROM notes");
    expect(seen).toEqual([expect.toBeOneOf(log)]);
  }

  await db.exec("CHECKPOINT");
  expect(seen, "folders are synced too").toContain(statSync(join(folder.database, "pg_xact")).ino);
  await db.close();
});

test("a new database is whole on disk before it gets its name, whatever an earlier attempt left", async () => {
  const { folder } = await databaseForTest("embedded");
  const target = join(folder.root, "other");
  mkdirSync(`${target}.new`);
  writeFileSync(`${target}.new/PG_VERSION`, "cut short");
  seen.length = 0;

  await createCluster(target);

  const beforeRename = new Set(seen.slice(0, seen.indexOf("rename")));
  expect([statSync(target).ino, ...inodesIn(target)].filter((inode) => !beforeRename.has(inode))).toEqual([]);
  expect(seen.slice(-2)).toEqual(["rename", statSync(folder.root).ino]);
  expect(existsSync(`${target}.new`)).toBe(false);
});

test.each([
  ["a full disk", "writeSync", "ENOSPC"],
  ["a failed fsync", "fsyncSync", "EIO"],
  ["a crash in the middle of a write", "writeSync", ""],
])("%s ends the engine before it acknowledges, and earlier commits survive", async (_fault, call, code) => {
  const place = await databaseForTest("embedded");
  const { exitCode, stdout, stderr } = await runScript(
    `import fs from "node:fs";
     import { syncBuiltinESMExports } from "node:module";
     import { openCluster } from "@/server/db/embedded/durable";
     const { FOLDER, CALL, CODE } = process.env;
     const db = await openCluster(FOLDER);
     await db.exec("CREATE TABLE notes AS SELECT 1 AS n");
     await db.exec("SELECT 1 / 0").catch((error) => console.log(error.code));
     const real = fs[CALL];
     fs[CALL] = (descriptor, ...rest) => {
       if (descriptor > 2) throw Object.assign(new Error("injected"), { code: CODE });
       return real(descriptor, ...rest);
     };
     syncBuiltinESMExports();
     await db.exec("INSERT INTO notes VALUES (2)").finally(() => console.log("answered"));`,
    { FOLDER: place.folder.database, CALL: call, CODE: code },
  );

  expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: "22012" });
  expect(stderr).toContain("The database engine failed");
  expect(await column(await place.open(), "SELECT n FROM notes")).toContain(1);
});
