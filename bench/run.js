// Installs the peers and builds the product where needed. Only the benchmark itself writes to standard output.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

const here = import.meta.dirname;
const root = dirname(here);

function run(program, parameters, cwd, stdout = process.stderr) {
  const { status } = spawnSync(program, parameters, { cwd, stdio: ["ignore", stdout, "inherit"] });
  if (status !== 0) process.exit(status ?? 1);
}

run(process.execPath, ["scripts/build.js"], root);
if (!existsSync(join(here, "node_modules/better-sqlite3/build/Release/better_sqlite3.node"))) {
  console.error("Installing the peers. SQLite may have to be compiled, which takes a few minutes.");
  run("npm", ["ci"], here);
}
run(process.execPath, ["--import", "tsx", "bench/main.ts", ...process.argv.slice(2)], root, "inherit");
