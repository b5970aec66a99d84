import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "@/local/package-root";

export async function demo(): Promise<number> {
  // It starts as it is imported, and from then on keeps the process alive.
  await import(pathToFileURL(join(PACKAGE_ROOT, "dist", "demo.js")).href);
  return 0;
}
