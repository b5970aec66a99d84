import { dirname } from "node:path";

/** This file is in local/, and every bundle and chunk made from it lies directly in dist/. */
export const PACKAGE_ROOT = dirname(import.meta.dirname);

export { VERSION } from "./build";
