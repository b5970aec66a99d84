import { execa } from "execa";
import { onTestFinished } from "vitest";
import { dataFolder } from "@/local/data-folder";
import { PACKAGE_ROOT } from "@/local/package-root";
import { type Database, type DatabaseOptions, openDatabase } from "@/server/db/database";
import { type DatabaseKind, freshDatabase } from "./harness/databases";

/** An empty database that the running test may open any number of times. All is cleared away after it. */
export async function databaseForTest(kind: DatabaseKind) {
  const { variables, remove } = await freshDatabase(kind);
  const place = { url: variables.DATABASE_URL, folder: dataFolder(variables) };
  const opened: Database[] = [];
  onTestFinished(async () => {
    await Promise.all(opened.map((database) => database.close()));
    await remove();
  });
  return {
    ...place,
    async open(options: Partial<DatabaseOptions> = {}) {
      const database = await openDatabase({ ...place, ...options });
      opened.push(database);
      return database;
    },
  };
}

/** Runs a module's text in a process that is free to crash. */
export function runScript(source: string, env: Record<string, string>) {
  const options = { cwd: PACKAGE_ROOT, env, reject: false };
  const script = execa(process.execPath, ["--import=tsx", "--input-type=module", "-e", source], options);
  onTestFinished(() => void script.kill("SIGKILL"));
  return script;
}

/** The first column of each row. */
export async function column(database: Database, text: string) {
  return (await database.query<object>({ text })).map((row) => Object.values(row)[0]);
}
