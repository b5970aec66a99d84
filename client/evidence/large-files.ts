import { type BigIntStats, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "@/local/data-folder";
import { tryParseJson } from "@/server/protocol/text";
import type { Checkout } from "./checkout";
import type { RawPath } from "./paths";
import { type Files, idOf, listTree, sizesOf } from "./trees";

// The user's index spares git from reading unchanged files. This does the same for large files that differ from it.

type Remembered = { path: RawPath; stamp: string; version: string };
type Stats = Map<RawPath, BigIntStats>;

const LARGE_BYTES = 1024 * 1024;
/** On a file system with a coarse clock, a file that is newer could change again and keep its times. */
const SETTLED_MS = 2000;

const fileOf = ({ storage }: Checkout) => join(storage, "large-files.json");
const stampOf = ({ ino, size, mode, mtimeNs, ctimeNs }: BigIntStats) =>
  [ino, size, mode, mtimeNs, ctimeNs].join();

export async function recallLargeFiles(checkout: Checkout, stats: Stats) {
  const large = new Map(
    [...stats]
      .filter(([, { size, ctimeMs }]) => size >= LARGE_BYTES && ctimeMs < Date.now() - SETTLED_MS)
      .map(([path, stat]) => [path, stampOf(stat)]),
  );
  const saved = large.size > 0 && tryParseJson(readIfPresent(fileOf(checkout)) ?? "");
  const same = (Array.isArray(saved) ? (saved as Remembered[]) : []).filter(
    ({ path, stamp }) => large.get(path) === stamp,
  );
  const stored = await sizesOf(
    checkout,
    same.map(({ version }) => idOf(version)),
  );
  const unchanged: Files = new Map(
    same.filter(({ version }) => stored.has(idOf(version))).map(({ path, version }) => [path, version]),
  );

  async function remember(tree: string, scratch: string): Promise<void> {
    if (unchanged.size === large.size) return;
    const files = await listTree(checkout, tree);
    const entries = [...large].map(([path, stamp]) => ({ path, stamp, version: files.get(path) }));
    writeFileSync(join(scratch, "large-files"), JSON.stringify(entries.filter(({ version }) => version)));
    renameSync(join(scratch, "large-files"), fileOf(checkout));
  }
  return { unchanged, remember };
}
