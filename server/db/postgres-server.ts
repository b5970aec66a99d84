import type pg from "pg";
import { log } from "@/server/log";
import type { Backend } from "./backend";
import { listen } from "./listener";
import { boundedPool, withoutDeadline } from "./pool";

const OLDEST_VERSION = 15;
const POOL_SIZE = 16;
const STARTUP_LOCK = "hashtextextended('countersign start-up', 0)";
/** Every server keeps one connection for notifications, which does nothing else. */
const LISTENERS = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND query = 'LISTEN "countersign"'`;

export async function connectToServer(url: string, deadlineMs: number): Promise<Backend> {
  const config = { connectionString: url, fallback_application_name: "countersign", keepAlive: true };
  const pool = boundedPool(
    { ...config, max: POOL_SIZE, idleTimeoutMillis: 300_000, onConnect: sessionSetter(deadlineMs) },
    deadlineMs,
  );
  try {
    assertSuitable(await readServerFacts(pool));
  } catch (error) {
    await pool.end();
    throw error;
  }

  const listeners: (() => Promise<void>)[] = [];
  return {
    kind: "server",
    pool,
    // The lock ends with its connection.
    withStartupLock: (work) =>
      withoutDeadline(pool, async (client) => {
        await client.query(`SELECT pg_advisory_lock(${STARTUP_LOCK})`);
        return work();
      }),
    assertWritable() {},
    countCommit() {},
    async listen(channel, onMessage) {
      listeners.push(await listen({ ...config, connectionTimeoutMillis: deadlineMs }, channel, onMessage));
    },
    countServers: async () => (await pool.query(LISTENERS)).rows.length - listeners.length,
    async close() {
      await Promise.all([pool.end(), ...listeners.map((stop) => stop())]);
    },
  };
}

/** Overrides the server's defaults where they would break a promise. Prisma reads times as UTC. */
function sessionSetter(deadlineMs: number) {
  return (client: pg.ClientBase) =>
    client.query(`
      SET timezone = 'UTC';
      SET default_transaction_isolation = 'read committed';
      SET statement_timeout = ${deadlineMs};
      SET idle_in_transaction_session_timeout = ${deadlineMs};
      SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`);
}

type ServerFacts = { version: number; encoding: string; fsync: boolean; standby: boolean };

async function readServerFacts(pool: pg.Pool): Promise<ServerFacts> {
  try {
    const { rows } = await pool.query(`
      SELECT current_setting('server_version_num')::int / 10000 AS version,
             current_setting('server_encoding') AS encoding,
             current_setting('fsync')::boolean AS fsync,
             pg_is_in_recovery() AS standby`);
    return rows[0];
  } catch (error) {
    // A host with several addresses fails with a code and no message.
    const { message, code } = error as pg.DatabaseError;
    throw new Error(`Cannot use the database at DATABASE_URL: ${message || code}.`);
  }
}

export function assertSuitable({ version, encoding, fsync, standby }: ServerFacts): void {
  if (version < OLDEST_VERSION) {
    throw new Error(
      `DATABASE_URL names PostgreSQL ${version}. Countersign needs ${OLDEST_VERSION} or later.`,
    );
  }
  if (encoding !== "UTF8") {
    throw new Error(
      `The database at DATABASE_URL is encoded in ${encoding}. Countersign needs UTF8: CREATE DATABASE countersign ENCODING 'UTF8' TEMPLATE template0.`,
    );
  }
  if (standby) throw new Error("DATABASE_URL names a read-only standby. Give the primary's address.");
  if (!fsync) log.warn("PostgreSQL runs with fsync off: a power cut can lose acknowledged decisions");
}
