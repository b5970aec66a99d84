import { existsSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import type { DataFolder } from "@/local/data-folder";
import { lockIfFree } from "@/local/file-lock";
import { type Backend, FolderInUse } from "@/server/db/backend";
import { boundedPool } from "@/server/db/pool";
import { createDatabase, Engine } from "./engine";
import { diskGuard, startUpkeep } from "./upkeep";

export function lockFolder({ root }: DataFolder, advice: string): () => void {
  const unlock = lockIfFree(join(root, "server.lock"));
  if (!unlock) throw new FolderInUse(`Another Countersign server is using ${root}. ${advice}`);
  return unlock;
}

export async function startEmbedded(folder: DataFolder, deadlineMs: number): Promise<Backend> {
  const unlock = lockFolder(folder, "Stop it, or set COUNTERSIGN_DATA to another folder.");
  const assertWritable = diskGuard(folder.root);
  const engine = new Engine(folder.database);
  try {
    if (!existsSync(folder.database)) {
      assertWritable();
      await createDatabase(folder.database);
    }
    await engine.ready();
  } catch (error) {
    await engine.stop().finally(unlock);
    throw error;
  }

  const pool = poolOfOne(engine, deadlineMs);
  const upkeep = startUpkeep(pool, folder);
  return {
    kind: "embedded",
    pool,
    // The folder's lock already keeps every other server out.
    withStartupLock: (work) => work(),
    assertWritable,
    countCommit: upkeep.countCommit,
    async listen() {},
    countServers: async () => 0,
    async close() {
      await upkeep.stop();
      await pool.end();
      await engine.stop().finally(unlock);
    },
  };
}

/** PGlite has one session: two connections would share its transactions and read each other's rows. */
function poolOfOne(engine: Engine, deadlineMs: number): pg.Pool {
  /** Waits while the engine restarts, so that queries are delayed and do not fail. */
  class PatientClient extends pg.Client {
    override connect(): Promise<pg.Client>;
    override connect(callback: (error: Error) => void): void;
    override connect(callback?: (error: Error) => void) {
      if (!callback) return engine.ready().then(() => super.connect());
      engine.ready().then(() => super.connect(callback), callback);
    }
  }

  // Each of these is spelled out, or pg would take it from the PG* variables.
  const address = {
    host: engine.socketFolder,
    port: 5432,
    user: "postgres",
    database: "postgres",
    ssl: false,
  };
  return boundedPool({ ...address, Client: PatientClient, max: 1, idleTimeoutMillis: 0 }, deadlineMs, () =>
    engine.kill(),
  );
}
