import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** The root of the git checkout that holds a folder. */
export function findRepository(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return realpathSync.native(folder);
  return dirname(folder) === folder ? undefined : findRepository(dirname(folder));
}
