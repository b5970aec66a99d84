import { fsyncSync, readdirSync, renameSync, rmSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { syncPath } from "./sync-path";

// PGlite as shipped never calls fsync, and carries on after a crash. This file corrects both through its
// internals, which is why its version is pinned.

/** How PostgreSQL leaves its main loop on an ordinary SQL error. */
const SQL_ERROR_STATUS = 100;

const SETTINGS = [
  "fsync=on",
  "wal_sync_method=fsync",
  "timezone=UTC",
  // All of it is resident from the start, and the operating system caches the files anyway.
  "shared_buffers=32MB",
  // WebAssembly never gives memory back, and ANALYZE holds 300 whole rows for each unit of this.
  "default_statistics_target=10",
  "maintenance_work_mem=8MB",
];

type Stream = { nfd?: number; node: unknown };
type HostFileSystem = {
  stream_ops: { fsync?: (stream: Stream) => number };
  realPath(node: unknown): string;
  tryFSOperation<T>(operation: () => T): T;
};

/** The process ends before it can answer anyone; the next one recovers from the write-ahead log. */
function crash(cause: unknown): never {
  writeSync(2, `The database engine failed: ${(cause as Error)?.message ?? cause}\n`);
  process.exit(1);
}

function addFsync(module: unknown): void {
  const host = (module as { NODEFS: HostFileSystem }).NODEFS;
  host.stream_ops.fsync = ({ nfd, node }) =>
    host.tryFSOperation(() => {
      // An open folder has no descriptor on the host.
      if (nfd === undefined) syncPath(host.realPath(node));
      else fsyncSync(nfd);
      return 0;
    });
}

class DurableFS extends NodeFS {
  override async init(...parameters: Parameters<NodeFS["init"]>) {
    const { emscriptenOpts } = await super.init(...parameters);
    const preRun = [...(emscriptenOpts.preRun ?? []), addFsync];
    return { emscriptenOpts: { ...emscriptenOpts, preRun, onAbort: crash } };
  }
}

/** The caller holds the folder's lock. */
export async function openCluster(folder: string): Promise<PGlite> {
  rmSync(join(folder, "postmaster.pid"), { force: true });
  const db = await PGlite.create({
    fs: new DurableFS(folder),
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
      ...SETTINGS.flatMap((setting) => ["-c", setting]),
    ],
  });
  const step = db.Module._PostgresMainLoopOnce;
  db.Module._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as { status?: number })?.status === SQL_ERROR_STATUS) throw error;
      crash(error);
    }
  };
  return db;
}

/** Afterwards `folder` is a whole database on disk. If this is cut short, it does not exist. */
export async function createCluster(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await openCluster(draft)).close();
  for (const entry of readdirSync(draft, { recursive: true, encoding: "utf8" })) syncPath(join(draft, entry));
  syncPath(draft);
  renameSync(draft, folder);
  syncPath(dirname(folder));
}
