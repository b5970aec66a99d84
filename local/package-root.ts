import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** This file is in local/, and every bundle and chunk made from it lies directly in dist/. */
export const PACKAGE_ROOT = dirname(import.meta.dirname);

export const VERSION: string = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")).version;
