import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readPackage, readProjectFile } from "./package-file";
import { statOf } from "./paths";

const MANAGERS = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "package-lock.json": "npm",
};
const PYTHON_RUNNERS = {
  "uv.lock": "uv run pytest",
  "poetry.lock": "poetry run pytest",
  ".venv/bin/pytest": ".venv/bin/pytest",
};

const byFile = (root: string, choices: Record<string, string>) =>
  Object.entries(choices).find(([file]) => existsSync(join(root, file)))?.[1];

function packageScripts(root: string): string[] {
  const { scripts, packageManager } = readPackage(root);
  const manager =
    byFile(root, MANAGERS) ?? /^(?:pnpm|yarn|bun)(?=@)/.exec(String(packageManager))?.[0] ?? "npm";
  const isReal = (script: unknown) =>
    typeof script === "string" && script.trim() && !script.includes("no test specified");
  return (
    ["test", "lint", "typecheck", "type-check"]
      .filter((name) => isReal(scripts[name]))
      // `bun test` is Bun's own runner, and not the script.
      .map((name) => (name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`))
  );
}

function usesPytest(root: string): boolean {
  const settings = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
  const folders = [root, join(root, "tests"), join(root, "test")].filter((folder) =>
    statOf(folder)?.isDirectory(),
  );
  return (
    settings.some((name) => /\bpytest\b/.test(readProjectFile(root, name))) ||
    folders.some((folder) =>
      readdirSync(folder).some((name) => /^(?:pytest\.ini|conftest\.py|test_.*\.py)$/.test(name)),
    )
  );
}

function makeTargets(root: string): string[] {
  const makefile = ["GNUmakefile", "makefile", "Makefile"]
    .map((name) => readProjectFile(root, name))
    .find(Boolean);
  const rules = [...(makefile ?? "").matchAll(/^([\w-][\w .-]*):(?!:?=)/gm)];
  const targets = rules.flatMap(([, names = ""]) => names.split(" "));
  const test = ["test", "check"].find((name) => targets.includes(name));
  return [test, targets.includes("lint") && "lint"].flatMap((name) => (name ? `make ${name}` : []));
}

/** The commands that seem to be this repository's checks. None is run until a person allows it. */
export function proposeChecks(root: string): string[] {
  return [
    packageScripts(root),
    byFile(root, { "Cargo.toml": "cargo test" }) ?? [],
    byFile(root, { "go.mod": "go test ./..." }) ?? [],
    usesPytest(root) ? (byFile(root, PYTHON_RUNNERS) ?? "pytest") : [],
    makeTargets(root),
  ].flat();
}
