import { statSync } from "node:fs";

/** False for a pipe or a device, whose reading may never end. */
export function isRegularFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}
