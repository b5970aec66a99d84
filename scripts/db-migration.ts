import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { MIGRATIONS_FOLDER, readMigrations } from "@/server/db/migrate";
import { generateClient } from "./prisma-client.js";
import { missingSql } from "./schema-diff";

const command = new Command("npm run db:migration --")
  .description("Write the next migration from the schema, and regenerate the Prisma client.")
  .argument("[name]", "what it does, such as add_teams")
  .option("--replace", "rewrite the newest migration instead; only for one that was never released")
  .parse();

const [title] = command.args;
const { replace } = command.opts();
if (Boolean(title) === Boolean(replace)) command.error("Give either a name or --replace.");
if (title && !/^\w+$/.test(title)) command.error("A name has only letters, digits and underscores.");

const migrations = readMigrations();
const number = String(migrations.length + 1).padStart(4, "0");
const name = replace ? migrations.pop()?.name : `${number}_${title}`;
if (!name) command.error("There is no migration to replace.");

// First, because it explains a mistake in the schema better than the engine does.
generateClient();
const sql = await missingSql(migrations);
if (sql) {
  mkdirSync(join(MIGRATIONS_FOLDER, name), { recursive: true });
  writeFileSync(join(MIGRATIONS_FOLDER, name, "migration.sql"), sql);
  console.log(`Wrote prisma/migrations/${name}/migration.sql`);
} else {
  console.log(replace ? `${name} is no longer needed: delete it.` : "The migrations match the schema.");
}
