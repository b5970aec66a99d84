import "../bin/check-node.js";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT, readJson, run } from "./run.js";

function matchesLockFile() {
  return Object.entries(readJson("package-lock.json").packages).every(([path, wanted]) => {
    const manifest = join(path, "package.json");
    if (!path || wanted.optional) return true;
    return existsSync(join(ROOT, manifest)) && readJson(manifest).version === wanted.version;
  });
}

export function installDependencies() {
  if (matchesLockFile()) return;
  console.log("Installing dependencies…");
  run("npm", ["install", "--no-save", "--ignore-scripts", "--include=dev"], { quiet: true });
}
