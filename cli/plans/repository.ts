import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";

/** The root of the git checkout that holds a folder. Asking git would cost a hook a process. */
export function findRepository(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return realpathSync.native(folder);
  return dirname(folder) === folder ? undefined : findRepository(dirname(folder));
}

/** A path's name within a folder, as git spells it; undefined where it lies outside. */
export function nameWithin(folder: string, path: string): string | undefined {
  const parts = relative(folder, path).split(sep);
  return parts[0] === ".." || isAbsolute(parts.join(sep)) ? undefined : parts.join("/");
}
