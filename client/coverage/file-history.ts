import type { Checkout } from "@/client/evidence/checkout";
import { git, LostObject } from "@/client/evidence/git";
import { shownPath } from "@/client/evidence/paths";
import { isRegular, parseEdits } from "@/client/evidence/trees";

/** So far back may the commit lie that signed work started from, before it was rebased. */
export const HISTORY_COMMITS = 1000;

export type FileAt = { path: string; version: string };

/** For each of these files of a commit, its versions from there back, under the names that it had. */
export async function readFileHistories({ repository }: Checkout, commit: string, files: FileAt[]) {
  const histories = new Map(files.map((file) => [file.path, [file]]));
  const input = `${await git(repository, ["rev-list", "--topo-order", `-${HISTORY_COMMITS}`, commit])}\n`;
  const words = [
    "diff-tree",
    "--stdin",
    "-r",
    "-z",
    "--no-commit-id",
    "--diff-merges=first-parent",
    "-M",
    "-l200",
  ];
  // A partial clone lacks the old versions, and then no rebase can be shown.
  const output = await git(repository, words, { input }).catch((error) =>
    error instanceof LostObject ? "" : Promise.reject(error),
  );
  const byName = new Map(histories);
  for (const edit of parseEdits(output)) {
    const history = byName.get(shownPath(edit.path));
    if (!history) continue;
    const earlier = shownPath(edit.renamedFrom ?? edit.path);
    if (!byName.has(earlier)) byName.set(earlier, history);
    for (const [path, version] of [
      [shownPath(edit.path), edit.after],
      [earlier, edit.before],
    ] as const) {
      const isNew = !history.some((known) => known.path === path && known.version === version);
      if (isRegular(version) && isNew) history.push({ path, version });
    }
  }
  return histories;
}
