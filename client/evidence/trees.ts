import { join } from "node:path";
import type { Checkout } from "./checkout";
import { git, gitBytes, joinLines, joinNul, LostObject, splitLines, splitNul } from "./git";
import type { RawPath } from "./paths";
import { withScratch } from "./storage";

/** A mode, a space and an object's id; null where there is no file. */
export type Version = string | null;
export type Edit = { path: RawPath; before: Version; after: Version; renamedFrom?: RawPath };
export type Files = Map<RawPath, Version>;

export const SUBMODULE = "160000";
export const modeOf = (version: string) => version.slice(0, 6);
export const idOf = (version: string) => version.slice(7);
export const isRegular = (version: Version): version is string => version?.startsWith("100") ?? false;
/** The id of the content, which a submodule does not have. */
export const blobOf = (version: Version) =>
  version && modeOf(version) !== SUBMODULE ? idOf(version) : undefined;

/** Reads the output of `--raw -z`. */
export function parseEdits(output: string): Edit[] {
  const fields = splitNul(output);
  const version = (mode?: string, id?: string) => (mode === "000000" ? null : `${mode} ${id}`);
  const edits: Edit[] = [];
  for (let index = 0; index < fields.length; index++) {
    const [oldMode, newMode, oldId, newId, status] = (fields[index] ?? "").slice(1).split(" ");
    const renamed = status?.startsWith("R") && { renamedFrom: fields[++index] };
    const path = fields[++index] ?? "";
    edits.push({ path, before: version(oldMode, oldId), after: version(newMode, newId), ...renamed });
  }
  return edits;
}

/** A rename is a deletion and a new file. */
export function withoutRenames({ path, before, after, renamedFrom }: Edit): Edit[] {
  if (!renamedFrom) return [{ path, before, after }];
  return [
    { path: renamedFrom, before, after: null },
    { path, before: null, after },
  ];
}

/** Between two trees or commits. */
export async function diffTrees({ store }: Checkout, from: string, to: string, ...options: string[]) {
  if (from === to) return [];
  return parseEdits(await git(store, ["diff-tree", "-r", "-z", from, to, ...options]));
}

export async function listTree(checkout: Checkout, tree: string, ...patterns: string[]): Promise<Files> {
  const edits = await diffTrees(checkout, checkout.emptyTree, tree, "--", ...patterns);
  return new Map(edits.map(({ path, after }) => [path, after]));
}

/** The input of `update-index -z --index-info`. */
export function indexInfo({ emptyTree }: Checkout, files: Files): string {
  const none = `0 ${"0".repeat(emptyTree.length)}`;
  return joinNul([...files].map(([path, version]) => `${version ?? none}\t${path}`));
}

export async function editTree(checkout: Checkout, tree: string, files: Files): Promise<string> {
  if (files.size === 0) return tree;
  return withScratch(checkout.storage, async (scratch) => {
    const { store } = checkout;
    const context = { ...store, variables: { ...store.variables, GIT_INDEX_FILE: join(scratch, "index") } };
    await git(context, ["read-tree", tree]);
    await git(context, ["update-index", "-z", "--index-info"], { input: indexInfo(checkout, files) });
    return git(context, ["write-tree", "--missing-ok"]);
  });
}

/** The size of each object that git still has. */
export async function sizesOf({ store }: Checkout, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const output = await git(store, ["cat-file", "--batch-check", "--buffer"], { input: joinLines(ids) });
  const found = splitLines(output).map((line) => line.split(" "));
  return new Map(found.flatMap(([id = "", , size]) => (size ? [[id, Number(size)]] : [])));
}

export async function readBlobs({ store }: Checkout, ids: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const output = await gitBytes(store, ["cat-file", "--batch", "--buffer"], {
    input: joinLines([...new Set(ids)]),
  });
  for (let start = 0; start < output.length; ) {
    const body = output.indexOf("\n", start) + 1;
    const [id = "", , size] = output.toString("latin1", start, body - 1).split(" ");
    if (!size) throw new LostObject(`${id} is missing`);
    blobs.set(id, output.subarray(body, body + Number(size)));
    start = body + Number(size) + 1;
  }
  return blobs;
}

export function writeBlob({ store }: Checkout, content: Buffer): Promise<string> {
  return git(store, ["hash-object", "-w", "--no-filters", "--stdin"], { input: content });
}
