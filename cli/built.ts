import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "@/local/package-root";

/** Loads one of the bundles that the command's own leaves out. */
export function importBuilt(name: "server" | "demo" | "eval" | "operator" | "answer-event") {
  return import(pathToFileURL(join(PACKAGE_ROOT, "dist", `${name}.js`)).href);
}
