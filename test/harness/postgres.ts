import { spawn } from "node:child_process";
import { chownSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import pg from "pg";
import { lockWhenFree } from "@/server/db/embedded/lock";

/** A PostgreSQL server in `folder`, reachable only through a socket there. It goes when process `owner` ends. */
export function postgresIn(folder: string, owner = process.pid) {
  const programs = execaSync("pg_config", ["--bindir"]).stdout;
  const data = join(folder, "data");
  // PostgreSQL refuses to run as root.
  const id = (flag: string) => Number(execaSync("id", [flag, "nobody"]).stdout);
  const user = process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  const run = (program: string, ...parameters: string[]) =>
    execa(join(programs, program), ["-D", data, ...parameters], { ...user, cwd: folder });
  const url = (database = "postgres") =>
    `postgresql://postgres@localhost:5432/${database}?host=${encodeURIComponent(folder)}`;

  async function create() {
    if (user) chownSync(folder, user.uid, user.gid);
    // A watcher cleans up, so that it happens after a killed test run too.
    const cleanUp = `while kill -0 "$1"; do sleep 0.3; done; kill -QUIT "$(head -1 "$2/data/postmaster.pid")"; sleep 1; rm -rf "$2"`;
    spawn("sh", ["-c", cleanUp, "sh", String(owner), folder], { detached: true, stdio: "ignore" }).unref();
    await run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync");
  }

  return {
    url,
    /** Does nothing if it runs already. Several processes may ask at once. */
    async start() {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const unlock = await lockWhenFree(join(folder, "start.lock"));
      try {
        if (!existsSync(data)) await create();
        if (existsSync(join(data, "postmaster.pid"))) return;
        const settings = `-k '${folder}' -p 5432 -c listen_addresses= -c max_connections=300`;
        await run("pg_ctl", "start", "--log", join(folder, "log"), "-o", settings);
      } finally {
        unlock();
      }
    },
    /** As in a crash: the next start recovers from the write-ahead log. */
    async stop() {
      await run("pg_ctl", "stop", "--mode=immediate");
    },
    async execute(sql: string, database?: string) {
      const client = new pg.Client(url(database));
      await client.connect();
      return (await client.query(sql).finally(() => client.end())).rows;
    },
  };
}
