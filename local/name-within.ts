import { isAbsolute, relative, sep } from "node:path";

/** A path's name within a folder, as git spells it; undefined where it lies outside. */
export function nameWithin(folder: string, path: string): string | undefined {
  const parts = relative(folder, path).split(sep);
  return parts[0] === ".." || isAbsolute(parts.join(sep)) ? undefined : parts.join("/");
}
