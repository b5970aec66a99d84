import { join } from "node:path";
import { FIND_RENAMES } from "@/client/evidence/change";
import { type Checkout, remoteDefaultBranches, resolveName } from "@/client/evidence/checkout";
import { git, splitLines } from "@/client/evidence/git";
import { rawText } from "@/client/evidence/paths";
import { snapshot } from "@/client/evidence/snapshot";
import { diffTrees, type Edit } from "@/client/evidence/trees";

export type RangeOptions = {
  /** The change starts at the merge base with this. The default is the default branch. */
  base?: string;
  /** A commit to look at, in place of the working folder. */
  head?: string;
};

export type Range = {
  /** As the user would name it. */
  baseName: string;
  /** The merge base. Null before the first commit. */
  base: string | null;
  baseTree: string;
  tree: string;
  /** The tree is the working folder's, and no commit has it. */
  uncommitted: boolean;
  edits: Edit[];
};

export class ShallowClone extends Error {
  constructor(name: string) {
    super(
      `This clone is too shallow to show where the change leaves ${name}. Fetch more: git fetch --unshallow`,
    );
  }
}

async function commitOf(checkout: Checkout, name: string): Promise<string> {
  // In two steps, because a name such as ":/text" takes in whatever follows it.
  const id = await resolveName(checkout, name);
  const commit = id && (await resolveName(checkout, `${id}^{commit}`));
  if (!commit) throw new Error(`There is no commit "${name}" in ${checkout.root}. Fetch it first.`);
  return commit;
}

async function defaultBranch(checkout: Checkout): Promise<string> {
  const named = async (ref: string) =>
    git(checkout.repository, ["rev-parse", "--quiet", "--verify", "--abbrev-ref=loose", ref], {
      answers: [1, 128],
    });
  const refs = [...(await remoteDefaultBranches(checkout)), "refs/heads/main", "refs/heads/master"];
  const [own, ...names] = await Promise.all(["HEAD", ...refs].map(named));
  const found = names.filter(Boolean).map((name) => Buffer.from(name, "latin1").toString());
  // A clone of someone's checkout takes whichever branch they were on for the default.
  const isDoubtful = (name: string) => name.endsWith(`/${own}`) && !/\/(?:main|master)$/.test(name);
  const name = found.find((each) => !isDoubtful(each));
  if (!name)
    throw new Error(
      "This clone has no default branch to compare with. Name a base, such as --base origin/main.",
    );
  return name;
}

/** Against any other commit, a change that undoes the base branch's work could pass for none. */
async function mergeBase(checkout: Checkout, name: string, head: string): Promise<string> {
  const { repository, commonDir } = checkout;
  const other = await commitOf(checkout, name);
  const cut = new Set(splitLines(rawText(join(commonDir, "shallow"))));
  const apart = cut.size > 0 ? splitLines(await git(repository, ["rev-list", `${other}...${head}`])) : [];
  if (apart.some((commit) => cut.has(commit))) throw new ShallowClone(name);
  const [base, second] = splitLines(
    await git(repository, ["merge-base", "--all", other, head], { answers: [1] }),
  );
  if (!base) throw new Error(`The change shares no history with ${name}.`);
  if (second)
    throw new Error(
      `The change has more than one merge base with ${name}. Merge ${name} into it, or rebase it.`,
    );
  return base;
}

export async function readRange(checkout: Checkout, options: RangeOptions): Promise<Range> {
  const head = await (options.head ? commitOf(checkout, options.head) : resolveName(checkout, "HEAD"));
  const baseName = options.base ?? (head ? await defaultBranch(checkout) : "the empty repository");
  const treeOf = async (commit: string | null) =>
    (commit && (await resolveName(checkout, `${commit}^{tree}`))) ?? checkout.emptyTree;
  const base = head && (await mergeBase(checkout, baseName, head));
  const [baseTree, committed, working] = await Promise.all([
    treeOf(base),
    treeOf(head),
    options.head ? undefined : snapshot(checkout),
  ]);
  const tree = working ?? committed;
  const edits = await diffTrees(checkout, baseTree, tree, ...FIND_RENAMES);
  return { baseName, base, baseTree, tree, uncommitted: tree !== committed, edits };
}
