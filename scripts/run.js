// Scripts in plain JavaScript run on a fresh clone, so whatever they import at the top is part of Node.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const ROOT = dirname(import.meta.dirname);

export const DIST = join(ROOT, "dist");

export const installed = (program) => join(ROOT, "node_modules", ".bin", program);

export const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));

export function fail(message, status = 1) {
  console.error(message);
  process.exit(status);
}

/** Runs a program in the checkout, and ends this script if it fails. A quiet one is heard only then. */
export function run(program, parameters, { quiet = false, env = {} } = {}) {
  const { status, error, stdout, stderr } = spawnSync(program, parameters, {
    cwd: ROOT,
    env: { ...process.env, ...env },
    stdio: quiet ? ["ignore", "pipe", "pipe"] : "inherit",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (status === 0) return;
  const output = `${stdout ?? ""}${stderr ?? ""}${error?.message ?? ""}`;
  fail(`${output}\nFailed: ${[program, ...parameters].join(" ")}`, status ?? 1);
}
