import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";
import { PACKAGE_ROOT, VERSION } from "@/local/package-root";
import type { Reader } from "./backend";
import { readerOn, withoutDeadline } from "./pool";
import { fillLists } from "./upgrades/fill-lists";
import { rememberRefusals } from "./upgrades/remember-refusals";

export const MIGRATIONS_FOLDER = join(PACKAGE_ROOT, "prisma", "migrations");

export type Migration = { name: string; sql: string };
type Applied = { name: string; checksum: string | null };

/** What follows a migration's SQL where that cannot read the rows, or needs the protocol's rules. */
const UPGRADES: Record<string, (db: Reader) => Promise<void>> = {
  async "0002_refusals_and_spending"(db) {
    await rememberRefusals(db);
    await fillLists(db);
  },
};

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
    const db = readerOn(client);
    const applied = await migrationsApplied(db, migrations);
    for (const migration of migrations.filter((each) => !applied.includes(each))) {
      // After a failure, closing the connection rolls it back.
      await client.query("BEGIN");
      await applyMigration(db, migration);
      await client.query("COMMIT");
    }
  });
}

export const checksumOf = ({ sql }: Migration) => createHash("sha256").update(sql).digest("hex");

/** Throws where the database has one that this version does not know. */
export async function migrationsApplied(db: Reader, migrations = readMigrations()): Promise<Migration[]> {
  const table = await db.query({ text: "SELECT WHERE to_regclass('_prisma_migrations') IS NOT NULL" });
  if (table.length === 0) return [];
  const history = await db.query<Applied>({
    text: `SELECT migration_name AS name, CASE WHEN finished_at IS NOT NULL THEN checksum END AS checksum
      FROM _prisma_migrations WHERE rolled_back_at IS NULL`,
  });
  return recognise("database", history, migrations);
}

/** Which of `migrations` a database or a backup has had. */
export function recognise(holder: string, history: Applied[], migrations: Migration[]): Migration[] {
  for (const { name, checksum } of history) {
    const known = migrations.find((migration) => migration.name === name);
    if (!known) {
      throw new Error(
        `This ${holder} belongs to a newer version of Countersign than ${VERSION}, or to another program: it has the migration ${name}. Nothing was changed. Upgrade Countersign, or use another ${holder}.`,
      );
    }
    if (checksum !== checksumOf(known)) {
      throw new Error(
        `This ${holder} has a different or unfinished form of the migration ${name}. Nothing was changed. Use the build that made it, or another ${holder}.`,
      );
    }
  }
  return migrations.filter(({ name }) => history.some((applied) => applied.name === name));
}

/** Inside a transaction. */
export async function applyMigration(db: Reader, migration: Migration): Promise<void> {
  try {
    await db.query({ text: CREATE_HISTORY });
    await db.query({ text: migration.sql });
    await UPGRADES[migration.name]?.(db);
    await db.query({
      text: `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
        VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      values: [randomUUID(), checksumOf(migration), migration.name],
    });
  } catch (error) {
    throw new Error(`The migration ${migration.name} failed: ${(error as Error).message}`, { cause: error });
  }
}
