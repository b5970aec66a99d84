import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fail, ROOT, readJson } from "./run.js";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE = /^(licen[cs]e|copying|notice)/i;

function licenceOf(folder) {
  const { name, version, license } = readJson(join(folder, "package.json"));
  const texts = readdirSync(join(ROOT, folder))
    .filter((file) => NOTICE.test(file))
    .sort()
    .map((file) => readFileSync(join(ROOT, folder, file), "utf8").trim());
  if (texts.length === 0) fail(`${name} is bundled, and has no licence file to go with it.`);
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The licence of each package that one of these files belongs to. */
export function licencesOf(paths) {
  const folders = new Set(paths.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const licences = new Set([...folders].map(licenceOf).sort());
  return `${["Countersign's command holds code from these packages.", ...licences].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
