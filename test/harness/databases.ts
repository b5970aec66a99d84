import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dataFolder } from "@/local/data-folder";
import { PACKAGE_ROOT } from "@/local/package-root";
import { createDatabase } from "@/server/db/embedded/engine";
import { postgresIn } from "./postgres";

export const DATABASE_KINDS = ["embedded", "server"] as const;
export type DatabaseKind = (typeof DATABASE_KINDS)[number];
export type TestDatabase = { variables: Record<string, string>; remove(): Promise<void> };

/** The process whose end stops PostgreSQL. A test runner puts its own id here, so that its workers share one server. */
const owner = Number(process.env.COUNTERSIGN_TEST_OWNER ?? process.pid);

export async function sharedPostgres() {
  const server = postgresIn(join(tmpdir(), `countersign-postgres-${owner}`), owner);
  await server.start();
  return server;
}

/** An empty database, not yet migrated, and the settings that lead to it. */
export async function freshDatabase(kind: DatabaseKind): Promise<TestDatabase> {
  const root = await mkdtemp(join(tmpdir(), "countersign-test-"));
  const variables = { COUNTERSIGN_DATA: root };
  const removeFolder = () => rm(root, { recursive: true, force: true, maxRetries: 5 });
  if (kind === "embedded") {
    await cp(await embeddedTemplate(), dataFolder(variables).database, { recursive: true });
    return { variables, remove: removeFolder };
  }

  const server = await sharedPostgres();
  const name = `test_${randomBytes(8).toString("hex")}`;
  await server.execute(`CREATE DATABASE ${name}`);
  return {
    variables: {
      ...variables,
      DATABASE_URL: server.url(name),
      COUNTERSIGN_SECRET: randomBytes(32).toString("hex"),
    },
    async remove() {
      await Promise.all([server.execute(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`), removeFolder()]);
    },
  };
}

/** initdb takes seconds under WebAssembly, so it runs once per version of PGlite. */
async function embeddedTemplate(): Promise<string> {
  const { dependencies } = JSON.parse(await readFile(join(PACKAGE_ROOT, "package.json"), "utf8"));
  const cache = join(PACKAGE_ROOT, "node_modules", ".cache", "countersign");
  const template = join(cache, `pglite-${dependencies["@electric-sql/pglite"]}`);
  if (!existsSync(template)) {
    await mkdir(cache, { recursive: true });
    await createDatabase(template);
  }
  return template;
}
