import { copyFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type Checkout, type Config, isOn } from "./checkout";
import { type Filters, onlyFilters } from "./filters";
import { type GitContext, git, joinNul, splitNul } from "./git";
import type { RawPath } from "./paths";
import { type Files, indexInfo, parseEdits } from "./trees";

const SETTINGS = {
  "core.splitIndex": "false",
  "core.sparseCheckout": "false",
  "index.sparse": "false",
  "core.untrackedCache": "false",
  "core.ignoreStat": "false",
  "core.trustCtime": "true",
  "core.checkStat": "default",
  "core.safeCrlf": "false",
  "core.compression": "1",
  "core.createObject": "rename",
  // The copy lasts for one snapshot, so it needs no checksum. Git knows this from 2.40.
  "index.skipHash": "true",
};

/** The user's repository, with a copy of its index, and with all that git writes sent elsewhere. */
export function copyIndex(checkout: Checkout, scratch: string, config: Config, filters: Filters): GitContext {
  const [original, copy] = [join(checkout.gitDir, "index"), join(scratch, "index")];
  const written = statSync(original, { throwIfNoEntry: false })?.mtimeMs;
  if (written !== undefined) {
    copyFileSync(original, copy);
    // Git reads a file again if it is as new as the index, so the copy must not look newer.
    utimesSync(copy, Math.floor(written / 1000), Math.floor(written / 1000));
  }
  const { GIT_OBJECT_DIRECTORY, GIT_ALTERNATE_OBJECT_DIRECTORIES } = checkout.store.variables ?? {};
  return {
    folder: checkout.root,
    variables: {
      ...checkout.repository.variables,
      GIT_INDEX_FILE: copy,
      GIT_OBJECT_DIRECTORY,
      GIT_ALTERNATE_OBJECT_DIRECTORIES,
    },
    settings: { ...SETTINGS, "lfs.storage": join(scratch, "lfs"), ...onlyFilters(filters, config) },
  };
}

/** An entry of `ls-files -v --stage` that git does not watch, or that is a submodule. */
const UNUSUAL = /\0(?:([a-zS]) (\d+)|[HM] (160000)) [^\t]+\t([^\0]+)/g;

async function findUnusual(index: GitContext) {
  const listing = await git(index, ["ls-files", "-z", "-v", "--stage"]);
  const [assumed, skipped, submodules] = [new Set<RawPath>(), new Set<RawPath>(), new Set<RawPath>()];
  for (const [, tag = "", mode, plainMode, path = ""] of `\0${listing}`.matchAll(UNUSUAL)) {
    if (/[hs]/.test(tag)) assumed.add(path);
    if (/s/i.test(tag)) skipped.add(path);
    if ((mode ?? plainMode) === "160000") submodules.add(path);
  }
  return { assumed, skipped, submodules };
}

/** The tracked files that may differ from the index, also those that git was told not to watch. */
export async function findTracked(index: GitContext, config: Config, onWarning: (text: string) => void) {
  // Looking into a submodule would run the filters that its own settings name.
  const compare = () => git(index, ["diff-files", "-z", "--ignore-submodules=dirty"], { onWarning });
  const [differences, { assumed, skipped, submodules }] = await Promise.all([compare(), findUnusual(index)]);
  for (const [option, paths] of [
    ["--no-assume-unchanged", assumed],
    ["--no-skip-worktree", skipped],
  ] as const)
    if (paths.size > 0)
      await git(index, ["update-index", option, "-z", "--stdin"], { input: joinNul([...paths]) });

  const edits = parseEdits(assumed.size + skipped.size > 0 ? await compare() : differences);
  // An unmerged path is listed twice, and its last entry says whether the file is there.
  const present = new Map(edits.map(({ path, after }) => [path, after !== null]));
  const sparse = isOn(config, "core.sparsecheckout");
  const paths = [...present.keys()];
  return {
    changed: paths.filter((path) => present.get(path)),
    deleted: paths.filter((path) => !present.get(path) && !(sparse && skipped.has(path))),
    submodules: [...submodules],
  };
}

/** Those of the paths that the rules ignore. */
export async function ignoredAmong(context: GitContext, paths: RawPath[]): Promise<Set<RawPath>> {
  if (paths.length === 0) return new Set();
  // Without "./", a name that starts with a colon would be read as a pattern.
  const input = joinNul(paths.map((path) => `./${path}`));
  const output = await git(context, ["check-ignore", "--no-index", "-z", "--stdin"], { input, answers: [1] });
  return new Set(splitNul(output).map((path) => path.slice(2)));
}

/** The untracked files and repositories, and apart from them each .gitignore that is itself ignored. */
export async function findUntracked(index: GitContext, onWarning: (text: string) => void) {
  const words = ["ls-files", "-z", "--others", "--exclude-standard", "--exclude=!.gitignore"];
  const found = splitNul(await git(index, words, { onWarning }));
  const ignored = await ignoredAmong(
    index,
    found.filter((path) => /(?:^|\/)\.gitignore(?:\/|$)/.test(path)),
  );
  return {
    files: found.filter((path) => !path.endsWith("/") && !ignored.has(path)),
    repositories: found.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1)),
    ignoredRules: [...ignored].filter((path) => /(?:^|\/)\.gitignore$/.test(path)),
  };
}

/** Sets the versions that are `settled`, reads the other files, and gives the tree. */
export async function writeTree(checkout: Checkout, index: GitContext, settled: Files, toRead: RawPath[]) {
  // Each call writes the whole index, so deletions go with the files, as arguments, where they can.
  const deleted = [...settled.keys()]
    .filter((path) => !settled.get(path) && /^[ -~]{1,300}$/.test(path))
    .slice(0, 300);
  const rest = new Map(settled);
  for (const path of deleted) rest.delete(path);
  if (rest.size > 0)
    await git(index, ["update-index", "-z", "--index-info"], { input: indexInfo(checkout, rest) });
  // Version 4 is a third smaller, and git hashes the index each time that it writes it.
  const options = [
    "--index-version=4",
    "--force-remove",
    ...deleted.map((path) => `./${path}`),
    "--no-force-remove",
  ];
  if (deleted.length + toRead.length > 0)
    await git(index, ["update-index", ...options, "--add", "--remove", "--replace", "-z", "--stdin"], {
      input: joinNul(toRead),
    });
  // Trees are mostly ids, which do not compress.
  return git({ ...index, settings: { ...index.settings, "core.compression": "0" } }, [
    "write-tree",
    "--missing-ok",
  ]);
}
