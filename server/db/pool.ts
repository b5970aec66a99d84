import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { log } from "@/server/log";
import type { Reader } from "./backend";

export const DEADLINE_MS = 30_000;

const deadlines = new WeakMap<pg.PoolClient, NodeJS.Timeout>();

/**
 * A pool that bounds both the wait for a connection and the time that anyone holds one, so the deadline covers
 * Prisma and the job queue too. `onOverdue` runs after the late connection has been cut.
 */
export function boundedPool(config: pg.PoolConfig, deadlineMs: number, onOverdue?: () => void): pg.Pool {
  const pool = new pg.Pool({ connectionTimeoutMillis: deadlineMs, ...config });
  pool.on("error", (error) => log.warn({ err: error }, "Lost an idle database connection"));
  // A connection in use reports its failure to its query as well. Unheard, the event would end the process.
  pool.on("connect", (client) => client.on("error", () => {}));
  pool.on("acquire", (client) => {
    const cut = () => {
      client.connection.stream.destroy(new Error(`The database did not finish within ${deadlineMs} ms.`));
      onOverdue?.();
    };
    deadlines.set(client, setTimeout(cut, deadlineMs));
  });
  pool.on("release", (_error, client) => liftDeadline(client));
  return pool;
}

/** Until the connection is released. A server's own time-outs stay; `withoutDeadline` lifts those too. */
export function liftDeadline(client: pg.PoolClient): void {
  clearTimeout(deadlines.get(client));
}

/** For work that grows with the data, such as a migration. The connection is not used again. */
export async function withoutDeadline<T>(
  pool: pg.Pool,
  work: (client: pg.PoolClient) => Promise<T>,
): Promise<T> {
  const client = await pool.connect();
  liftDeadline(client);
  try {
    await client.query("SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0");
    return await work(client);
  } finally {
    client.release(true);
  }
}

export function readerOn(client: pg.ClientBase): Reader {
  return { query: async (statement) => (await client.query(statement)).rows };
}

/** A transaction of any length. If `work` throws, closing the connection rolls it back. */
export function inOneTransaction<T>(
  pool: pg.Pool,
  mode: string,
  work: (db: Reader) => Promise<T>,
): Promise<T> {
  return withoutDeadline(pool, async (client) => {
    await client.query(`BEGIN ${mode}; SET LOCAL datestyle = ISO; SET LOCAL extra_float_digits = 3`);
    const result = await work(readerOn(client));
    await client.query("COMMIT");
    return result;
  });
}

/** Lets calls that were just cut off finish their last queries, so that they do not meet a closed pool. */
export async function untilQuiet(pool: pg.Pool, mostMs: number): Promise<void> {
  const deadline = performance.now() + mostMs;
  do await sleep(5);
  while (pool.totalCount > pool.idleCount && performance.now() < deadline);
}
