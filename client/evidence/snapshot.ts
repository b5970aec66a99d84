import { accessSync, type BigIntStats, constants, readdirSync } from "node:fs";
import { messageOf } from "@/server/protocol/text";
import { type Checkout, isOn, openCheckout, readConfig, resolveName } from "./checkout";
import { type Filters, filtersIn } from "./filters";
import { type Hidden, hidden, hiddenBySettings, type OuterRules, readExcludes } from "./hidden";
import { recallLargeFiles } from "./large-files";
import { onDisk, type RawPath, rawText, statOf } from "./paths";
import { copyIndex, findTracked, findUntracked, writeTree } from "./private-index";
import { withScratch } from "./storage";
import { type Files, SUBMODULE } from "./trees";

export type Snapshot = { tree: string; hidden: Hidden[]; rules: OuterRules; filters: Filters };

/**
 * The tree id of the working folder: tracked and untracked files, never ignored ones. During a run, pass its
 * baseline, so that no filter runs that was set up since.
 */
export async function snapshot(checkout: Checkout, baseline?: { filters: Filters }): Promise<string> {
  return (await takeSnapshot(checkout, baseline?.filters)).tree;
}

export function takeSnapshot(checkout: Checkout, allowed?: Filters): Promise<Snapshot> {
  return withScratch(checkout.storage, async (scratch) => {
    const config = await readConfig(checkout);
    const filters = allowed ?? filtersIn(config);
    const index = copyIndex(checkout, scratch, config, filters);
    const unseen: Hidden[] = [];
    function onWarning(text: string) {
      for (const line of text.match(/.*Permission denied/g) ?? [])
        unseen.push(hidden(null, `Git said: ${line}.`));
    }
    // The search for untracked files has one thread, so it starts first.
    const [untracked, tracked] = await Promise.all([
      findUntracked(index, onWarning),
      findTracked(index, config, onWarning),
    ]);

    const settled: Files = new Map(tracked.deleted.map((path) => [path, null]));
    const toRead = new Map<RawPath, BigIntStats>();
    const folders = new Set([...tracked.submodules, ...untracked.repositories]);
    for (const path of [...tracked.changed, ...untracked.files]) {
      const file = onDisk(checkout.root, path);
      const stat = statOf(file);
      if (stat?.isDirectory()) folders.add(path);
      else if (stat?.isSymbolicLink() || (stat?.isFile() && mayRead(file))) toRead.set(path, stat);
      else if (stat?.isFile()) unseen.push(hidden(path, "may not be read, so it is left out.", stat.ctimeNs));
      else settled.set(path, null);
    }
    for (const path of folders) {
      if (settled.has(path) || toRead.has(path)) continue;
      const { commit, inside } = await lookInto(checkout, path, filters);
      if (commit) settled.set(path, `${SUBMODULE} ${commit}`);
      unseen.push(...inside);
    }

    const large = await recallLargeFiles(checkout, toRead);
    for (const [path, version] of large.unchanged) {
      settled.set(path, version);
      toRead.delete(path);
    }
    const tree = await writeTree(checkout, index, settled, [...toRead.keys()]);
    await large.remember(tree, scratch);

    const rules: OuterRules = {
      excludes: readExcludes(checkout, config),
      files: untracked.ignoredRules
        .filter((path) => statOf(onDisk(checkout.root, path))?.isFile())
        .map((path) => [path, rawText(onDisk(checkout.root, path))]),
      ignoreCase: isOn(config, "core.ignorecase"),
    };
    return {
      tree,
      rules,
      filters,
      hidden: [...unseen, ...hiddenBySettings(checkout, rules, config, filters)],
    };
  });
}

function mayRead(file: Buffer): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** A tree holds only the commit of a submodule or a nested repository, so other changes there are hidden. */
async function lookInto(outer: Checkout, path: RawPath, filters: Filters) {
  const folder = onDisk(outer.root, path);
  const unread = (detail: string, state?: string) => ({
    commit: null,
    inside: [hidden(path, detail, state)],
  });
  try {
    if (!statOf(folder)?.isDirectory() || readdirSync(folder).length === 0)
      return { commit: null, inside: [] };
    const inner = await openCheckout(folder.toString());
    if (inner?.root !== folder.toString())
      return unread("holds files, but no repository, so they are left out.", readdirSync(folder).join());
    // Some agents keep their sub-agents' worktrees inside the checkout. That work counts once it is merged.
    if (inner.commonDir === outer.commonDir) return { commit: null, inside: [] };
    const [commit, committed, now] = await Promise.all([
      resolveName(inner, "HEAD"),
      resolveName(inner, "HEAD^{tree}"),
      takeSnapshot(inner, filters),
    ]);
    const deeper = now.hidden.filter((place) => place.nested);
    const isClean = now.tree === (committed ?? inner.emptyTree) && deeper.length === 0;
    const state = [now.tree, ...deeper.map(({ key }) => key)].join();
    const place = hidden(
      path,
      "is a repository of its own, with uncommitted changes that are left out.",
      state,
    );
    return { commit, inside: isClean ? [] : [{ ...place, nested: true }] };
  } catch (error) {
    return unread(`is a repository of its own that cannot be read: ${messageOf(error)}`);
  }
}
