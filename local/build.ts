import { readFileSync } from "node:fs";

// scripts/bundle.js writes these in, so the client knows them even inside another program's bundle.
declare const BUILT_VERSION: string | undefined;
declare const BUILT_WITHOUT_SERVER: true | undefined;

export const VERSION: string =
  typeof BUILT_VERSION === "string"
    ? BUILT_VERSION
    : JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).version;

/** False in the small command, which a server hands out at /cli.tgz. */
export const HAS_SERVER: boolean = typeof BUILT_WITHOUT_SERVER === "undefined";
