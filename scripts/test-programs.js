import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fail, run } from "./run.js";

const outputOf = (program, ...parameters) =>
  spawnSync(program, parameters, { encoding: "utf8" }).stdout?.trim();
const onPath = (program) => outputOf("sh", "-c", 'command -v "$1"', "sh", program);

export function findChromium() {
  const names = [process.env.CHROMIUM_PATH, "chromium", "chromium-browser", "google-chrome"];
  return names.filter(Boolean).map(onPath).find(Boolean);
}

function hasPostgres() {
  const programs = outputOf("pg_config", "--bindir");
  return Boolean(programs) && existsSync(join(programs, "initdb"));
}

/** Installs Chromium, PostgreSQL, git and Git LFS where that needs no password, and otherwise says how. */
export function installTestPrograms() {
  const missing = [
    !findChromium() && "chromium",
    !hasPostgres() && "postgresql",
    ...["git", "git-lfs"].filter((program) => !onPath(program)),
  ].filter(Boolean);
  if (!missing.length) return;

  const hasApt = onPath("apt-get");
  if (!hasApt || process.getuid() !== 0) {
    const installer = hasApt ? "sudo apt-get install" : process.platform === "darwin" && "brew install";
    const advice = installer
      ? `Run: ${installer} ${missing.join(" ")}`
      : "Use your system's package manager.";
    fail(
      `The tests need ${missing.join(" and ")}. ${advice}\nThey look on PATH for chromium (or CHROMIUM_PATH), pg_config, git and git-lfs.`,
    );
  }
  console.log(`Installing ${missing.join(" and ")}…`);
  const options = { quiet: true, env: { DEBIAN_FRONTEND: "noninteractive" } };
  run("apt-get", ["update"], options);
  run("apt-get", ["install", "--yes", "--no-install-recommends", ...missing], options);
}
