import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";
import { PACKAGE_ROOT, VERSION } from "@/local/package-root";
import { withoutDeadline } from "./pool";

export const MIGRATIONS_FOLDER = join(PACKAGE_ROOT, "prisma", "migrations");

export type Migration = { name: string; sql: string };
type Applied = { migration_name: string; checksum: string; finished_at: Date | null };

/** Prisma's own table, so that its tools agree about what has been applied. */
const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** Oldest first. */
export function readMigrations(): Migration[] {
  return readdirSync(MIGRATIONS_FOLDER, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(MIGRATIONS_FOLDER, name, "migration.sql"), "utf8") }));
}

/** Each migration commits with its record or not at all. The caller holds the start-up lock. */
export function migrate(pool: pg.Pool, migrations = readMigrations()): Promise<void> {
  return withoutDeadline(pool, async (client) => {
    for (const migration of pending(migrations, await readHistory(client))) await apply(client, migration);
  });
}

const checksumOf = ({ sql }: Migration) => createHash("sha256").update(sql).digest("hex");

async function readHistory(client: pg.ClientBase): Promise<Applied[]> {
  const table = await client.query("SELECT WHERE to_regclass('_prisma_migrations') IS NOT NULL");
  if (!table.rowCount) return [];
  return (await client.query("SELECT * FROM _prisma_migrations WHERE rolled_back_at IS NULL")).rows;
}

function pending(migrations: Migration[], history: Applied[]): Migration[] {
  for (const { migration_name: name, checksum, finished_at } of history) {
    const known = migrations.find((migration) => migration.name === name);
    if (!known) {
      throw new Error(
        `This database belongs to a newer version of Countersign than ${VERSION}, or to another program: it has the migration ${name}. Nothing was changed. Upgrade Countersign, or use another database.`,
      );
    }
    if (checksum !== checksumOf(known) || !finished_at) {
      throw new Error(
        `This database has a different or unfinished form of the migration ${name}. Nothing was changed. Use the build that made it, or another database.`,
      );
    }
  }
  return migrations.filter(({ name }) => !history.some((applied) => applied.migration_name === name));
}

async function apply(client: pg.ClientBase, migration: Migration): Promise<void> {
  try {
    await client.query(`BEGIN; ${CREATE_HISTORY}`);
    await client.query(migration.sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), checksumOf(migration), migration.name],
    );
    await client.query("COMMIT");
  } catch (error) {
    // Closing the connection rolls it back.
    throw new Error(`The migration ${migration.name} failed: ${(error as Error).message}`, { cause: error });
  }
}
