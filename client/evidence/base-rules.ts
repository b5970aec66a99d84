import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "./checkout";
import { git, joinNul, splitNul } from "./git";
import type { Baseline } from "./look";
import { foldersAbove, nameOf, onDisk, type RawPath } from "./paths";
import { ignoredAmong } from "./private-index";
import { withScratch } from "./storage";
import { type Edit, idOf, isRegular, listTree, readBlobs } from "./trees";

/** What the base says of each path. The agent's own .gitattributes and .gitignore have no say. */
export type BaseRules = { ignored: Set<RawPath>; attributes: Map<RawPath, Record<string, string>> };

const ATTRIBUTES = ["binary", "diff", "filter", "linguist-generated"];

export async function listRuleFiles(checkout: Checkout, tree: string): Promise<Baseline["ruleFiles"]> {
  return {
    tree,
    files: [...(await listTree(checkout, tree, ":(glob)**/.gitignore", ":(glob)**/.gitattributes"))],
  };
}

async function readRuleFiles(checkout: Checkout, { base, rules, ruleFiles }: Baseline, paths: RawPath[]) {
  const folders = new Set(paths.flatMap(foldersAbove));
  const applies = (path: RawPath) =>
    folders.has(path.slice(0, -nameOf(path).length)) && !path.split("/").includes("..");
  const listed = ruleFiles.tree === base ? ruleFiles : await listRuleFiles(checkout, base);
  const ids = listed.files.flatMap(([path, version]) =>
    isRegular(version) && applies(path) ? [{ path, id: idOf(version) }] : [],
  );
  const blobs = await readBlobs(
    checkout,
    ids.map(({ id }) => id),
  );
  return new Map([
    ...rules.files.filter(([path]) => applies(path)),
    ...ids.map(({ path, id }) => [path, blobs.get(id)?.toString("latin1") ?? ""] as const),
  ]);
}

export async function readBaseRules(
  checkout: Checkout,
  baseline: Baseline,
  edits: Edit[],
): Promise<BaseRules> {
  const paths = edits.map(({ path }) => path);
  const files = await readRuleFiles(checkout, baseline, paths);
  // Git reads such rules only from a working tree, so they get one of their own.
  return withScratch(checkout.storage, async (scratch) => {
    const [folder, excludes] = [join(scratch, "tree"), join(scratch, "excludes")];
    mkdirSync(folder);
    writeFileSync(excludes, baseline.rules.excludes, "latin1");
    for (const [path, text] of files) {
      mkdirSync(onDisk(folder, path.slice(0, -nameOf(path).length)), { recursive: true });
      writeFileSync(onDisk(folder, path), text, "latin1");
    }
    const { variables, settings } = checkout.store;
    const context = {
      folder,
      variables: { ...variables, GIT_WORK_TREE: folder },
      settings: {
        ...settings,
        "core.excludesFile": excludes,
        "core.ignoreCase": String(baseline.rules.ignoreCase),
      },
    };
    const hasAttributes = [...files.keys()].some((path) => nameOf(path) === ".gitattributes");
    const [ignored, answers] = await Promise.all([
      ignoredAmong(
        context,
        edits.filter(({ before, renamedFrom }) => !before || renamedFrom).map(({ path }) => path),
      ),
      hasAttributes
        ? git(context, ["check-attr", "-z", "--stdin", ...ATTRIBUTES], { input: joinNul(paths) })
        : "",
    ]);
    const attributes: BaseRules["attributes"] = new Map();
    const fields = splitNul(answers);
    for (let index = 0; index < fields.length; index += 3) {
      const [path = "", name = "", value = ""] = fields.slice(index, index + 3);
      attributes.set(path, { ...attributes.get(path), [name]: value });
    }
    return { ignored, attributes };
  });
}
