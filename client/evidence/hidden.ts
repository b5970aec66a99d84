import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Checkout, Config } from "./checkout";
import { type Filters, filtersIn } from "./filters";
import { onDisk, type RawPath, rawText, statOf } from "./paths";

/** A place where a change could lie that a snapshot does not hold. Its `key` changes when its state does. */
export type Hidden = { path: RawPath | null; detail: string; key: string; nested?: boolean };

/** The ignore rules that no tree holds. */
export type OuterRules = { excludes: string; files: [RawPath, string][]; ignoreCase: boolean };

export function hidden(path: RawPath | null, detail: string, state: unknown = ""): Hidden {
  return { path, detail, key: createHash("sha256").update(`${path}\0${detail}\0${state}`).digest("base64") };
}

export function readExcludes({ root, commonDir }: Checkout, config: Config): string {
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  const personal = config.get("core.excludesfile")?.replace(/^~(?=\/)/, homedir()) ?? usual;
  return `${rawText(resolve(root, personal))}\n${rawText(join(commonDir, "info", "exclude"))}`;
}

/** Python's tools, among others, put a .gitignore in each cache and environment that they make. */
function isToolFolder(root: string, rules: RawPath): boolean {
  const beside = (name: string) => statOf(onDisk(root, rules.replace(/\.gitignore$/, name)));
  return rules.includes("/") && ["CACHEDIR.TAG", "pyvenv.cfg"].some(beside);
}

export function hiddenBySettings(
  { root }: Checkout,
  rules: OuterRules,
  config: Config,
  allowed: Filters,
): Hidden[] {
  const refused = Object.entries(filtersIn(config)).filter(([key, value]) => allowed[key] !== value);
  return [
    hidden(
      ".git/info/exclude",
      "was changed, or the user's own ignore file was, and may hide files.",
      rules.excludes,
    ),
    ...rules.files
      .filter(([path]) => !isToolFolder(root, path))
      .map(([path, text]) => hidden(path, "is itself ignored, and may hide the files beside it.", text)),
    ...refused.map(([key, value]) => hidden(".git/config", `has a new ${key}, which was not used.`, value)),
  ];
}
