// The process that runs PGlite: `child FOLDER` creates a database, and `child FOLDER SOCKET` serves one.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { Worker } from "node:worker_threads";
import { createCluster, openCluster } from "./durable";
import { lockWhenFree } from "./lock";
import { relay } from "./relay";

const [folder, socket] = process.argv.slice(2) as [string, string?];

// Standard input closes when the parent ends. A thread watches it, because a query can block this one.
new Worker(
  `const { workerData: socketFolder } = require("node:worker_threads");
   new (require("node:net").Socket)({ fd: 0 }).resume().on("error", () => {}).on("close", () => {
     try {
       if (socketFolder) require("node:fs").rmSync(socketFolder, { recursive: true, force: true });
     } finally {
       process.kill(process.pid, "SIGKILL");
     }
   });`,
  { eval: true, execArgv: [], workerData: socket && dirname(socket) },
);

// These reach a whole process group, and the parent still needs the database to finish its work.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
process.umask(0o077);

try {
  // The child of a parent that was just killed may live a moment longer.
  await lockWhenFree(`${folder}.lock`);
  if (!socket) {
    if (!existsSync(folder)) await createCluster(folder);
    process.exit(0);
  }
  // PGlite would quietly start an empty database there.
  if (!existsSync(`${folder}/PG_VERSION`)) throw new Error("PG_VERSION is missing from the folder.");
  const db = await openCluster(folder);
  await relay(db, socket);
  process.on("message", (message) => {
    if (message === "stop") db.close().then(() => process.exit(0));
    else process.send?.("ready");
  });
  process.send?.("ready");
} catch (error) {
  console.error((error as Error)?.message ?? error);
  process.exit(1);
}
