import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { PACKAGE_ROOT } from "@/local/package-root";
import type { Migration } from "@/server/db/migrate";

type SchemaFile = { path: string; content: string };

const SCHEMA_FOLDER = join(PACKAGE_ROOT, "prisma");

// The package's own entry point imports WebAssembly as a module, which Node 20 cannot.
const wasm = readFileSync(
  join(PACKAGE_ROOT, "node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm"),
);
const { instance } = await WebAssembly.instantiate(wasm, { "./schema_engine_bg.js": bindings });
bindings.__wbg_set_wasm(instance.exports);
(instance.exports.__wbindgen_start as () => void)();

export function readSchema(): SchemaFile[] {
  return readdirSync(SCHEMA_FOLDER, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".prisma"))
    .sort()
    .map((path) => ({ path, content: readFileSync(join(SCHEMA_FOLDER, path), "utf8") }));
}

/** The SQL that takes a database from `migrations` to the schema; undefined if they agree. */
export async function missingSql(migrations: Migration[], files = readSchema()): Promise<string | undefined> {
  const scratch = await PGlite.create();
  try {
    for (const { sql } of migrations) await scratch.exec(sql);
    const engine = await bindings.SchemaEngine.new(
      { datamodels: files.map(({ path, content }) => [path, content]) },
      () => {},
      bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(scratch)),
    );
    const { exitCode, stdout } = await engine.diff({
      from: { tag: "schemaDatasource", files, configDir: SCHEMA_FOLDER },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? undefined : `${stdout.trim()}\n`;
  } finally {
    await scratch.close();
  }
}
