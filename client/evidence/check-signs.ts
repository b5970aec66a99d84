import { join, posix } from "node:path";
import { canonicalJson, type JsonObject } from "@/server/protocol/text";
import type { FileChange, Sign } from "@/server/protocol/work/evidence";
import type { Checkout } from "./checkout";
import { parsePackage, readPackage } from "./package-file";
import { nameOf } from "./paths";
import { readBlobs } from "./trees";

const RUNNER_SETTINGS =
  /^(?:(?:GNUm|[Mm])akefile|.+\.mk|[Jj]ustfile|Taskfile\.ya?ml|Rakefile|(?:jest|vitest|playwright|cypress|ava|eslint)\.(?:config|setup|workspace)\..+|karma\.conf\..+|\.(?:mocharc|eslintrc|nycrc|c8rc|golangci)(?:\..+)?|\.(?:eslintignore|npmrc|rspec|coveragerc|flake8)|biome\.jsonc?|tsconfig(?:\..+)?\.json|\.?(?:pytest|tox|mypy)\.ini|\.?ruff\.toml|conftest\.py|noxfile\.py|phpunit\.xml(?:\.dist)?|nextest\.toml)$/;
/** These hold much else, such as dependencies, so only a change near a test's settings counts. */
const MIXED_SETTINGS =
  /^(?:pyproject\.toml|setup\.cfg|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|CMakeLists\.txt|vite\.config\..+)$/;
const ABOUT_TESTS =
  /\b(?:pytest|addopts|testpaths|(?:doc|auto|add_|skip)?tests?|surefire|harness|mypy|ruff|lints?)\b/i;
const PACKAGE_SETTINGS = ["jest", "mocha", "ava", "eslintConfig", "c8", "nyc"];
const PACKAGE_MANAGER = /\b(?:npm|pnpm|yarn|bun|turbo|nx|lerna)\b|--run\b/;

function wordsOf(command: string): string[] {
  const words = command.match(/"[^"]*"|'[^']*'|[^\s"';&|()<>=]+/g) ?? [];
  const unquoted = words.map((word) => word.replace(/^["']|["']$/g, ""));
  return [...unquoted, ...unquoted.flatMap((word) => word.split(/\s+/))].map((word) => posix.normalize(word));
}

/** The words of the commands, and of every package script that they lead to. */
function reachedWords(commands: string[], scripts: JsonObject): Set<string> {
  const words = new Set(commands.flatMap(wordsOf));
  if (!commands.some((command) => PACKAGE_MANAGER.test(command))) return words;
  for (const word of words) {
    const prefix = word.endsWith("*") ? word.replace(/\*+$/, "") : "";
    for (const [name, script] of Object.entries(scripts)) {
      if (![word, `pre${word}`, `post${word}`].includes(name) && !(prefix && name.startsWith(prefix)))
        continue;
      for (const next of [name, ...wordsOf(String(script))]) words.add(next);
    }
  }
  return words;
}

async function changedInPackage(checkout: Checkout, { before, after }: FileChange, commands: string[]) {
  const blobs = await readBlobs(
    checkout,
    [before, after].flatMap((version) => version?.id ?? []),
  );
  const read = (id = "") => parsePackage(blobs.get(id)?.toString());
  const [old, now] = [read(before?.id), read(after?.id)];
  const differs = (left: unknown, right: unknown) => canonicalJson(left) !== canonicalJson(right);
  // With no checks, the agent's claim still rests on the tests.
  const runs = commands.length > 0 ? commands : ["npm test"];
  const reached = new Set([old, now].flatMap(({ scripts }) => [...reachedWords(runs, scripts)]));
  return [
    ...Object.keys({ ...old.scripts, ...now.scripts })
      .filter((name) => reached.has(name) && differs(old.scripts[name], now.scripts[name]))
      .map((name) => `the script "${name}"`),
    ...PACKAGE_SETTINGS.filter((key) => differs(old[key], now[key])).map((key) => `the settings of ${key}`),
  ];
}

/** The changes to what the checks run. */
export async function checkSigns(
  checkout: Checkout,
  files: FileChange[],
  commands: string[],
): Promise<Sign[]> {
  const named = reachedWords(commands, readPackage(checkout.root).scripts);
  const signs: Sign[] = [];
  for (const file of files) {
    const add = (detail: string) => signs.push({ kind: "check_changed", path: file.path, detail });
    const paths = [file.path, file.renamed_from ?? file.path];
    const isCalled = (pattern: RegExp) => paths.some((path) => pattern.test(nameOf(path)));
    if (isCalled(/^package\.json$/) && !file.unread) {
      const changed = await changedInPackage(checkout, file, commands);
      if (changed.length > 0) add(`changes ${changed.join(", ")}, which a check may use.`);
    } else if (paths.some((path) => named.has(path) || named.has(join(checkout.root, path))))
      add("is named by a check's command.");
    else if (isCalled(RUNNER_SETTINGS) || (isCalled(MIXED_SETTINGS) && ABOUT_TESTS.test(file.diff)))
      add("can change what a check runs.");
  }
  return signs;
}
