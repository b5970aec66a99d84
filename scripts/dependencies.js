import { existsSync } from "node:fs";
import { join } from "node:path";
import { fail, ROOT, readJson, run } from "./run.js";

function matchesLockFile() {
  return Object.entries(readJson("package-lock.json").packages).every(([path, wanted]) => {
    const manifest = join(path, "package.json");
    if (!path || wanted.optional) return true;
    return existsSync(join(ROOT, manifest)) && readJson(manifest).version === wanted.version;
  });
}

export function installDependencies() {
  const oldest = readJson("package.json").engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) < 0) {
    fail(`Countersign needs Node ${oldest} or later, and this is ${process.versions.node}.`);
  }
  if (matchesLockFile()) return;
  console.log("Installing dependencies…");
  run("npm", ["install", "--no-save", "--ignore-scripts", "--include=dev"], { quiet: true });
}
