import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Call } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { startBaseline } from "@/client/evidence/baseline";
import { openCheckout } from "@/client/evidence/checkout";
import { readPartOfChange } from "@/client/evidence/part";
import { snapshot } from "@/client/evidence/snapshot";
import { requireCheckout } from "@/client/signing/find-checkout";
import { readTracked } from "@/client/signing/tracked-runs";
import { nameWithin } from "@/local/name-within";
import type { Evidence } from "@/server/protocol/work/evidence";
import { filesOf } from "./lineage";
import type { SubAgentBase } from "./log";
import type { Roster, SubAgent } from "./roster";

/** Where the piece of work is done, and what it is compared with. */
export async function workplace(call: Call, conversation: Conversation) {
  const { work, turn } = conversation.state;
  const root = work?.root ?? turn?.root;
  if (!root) throw new Error("No work is followed here.");
  const checkout = await requireCheckout(root, call.client.connection());
  const baseline = work ? readTracked(checkout, work.run)?.baseline : turn?.baseline;
  if (!baseline) throw new Error("This machine has lost the base of the run.");
  return { checkout, baseline };
}

/** Undefined unless the folder is in another worktree of the same repository. */
export async function worktreeBase(
  call: Call,
  conversation: Conversation,
  folder: string,
): Promise<SubAgentBase | undefined> {
  const [
    {
      checkout,
      baseline: { filters },
    },
    other,
  ] = await Promise.all([workplace(call, conversation), openCheckout(folder)]);
  if (other?.commonDir !== checkout.commonDir || other.root === checkout.root) return;
  const { baseline } = await startBaseline(other, { filters });
  return { tree: baseline.seen, worktree: { root: other.root, baseline } };
}

export async function baseNow(call: Call, conversation: Conversation, one: SubAgent): Promise<SubAgentBase> {
  const worktree = one.parent?.base?.worktree;
  const { checkout, baseline } = await placeOf(call, conversation, worktree);
  return { tree: await snapshot(checkout, baseline), worktree };
}

async function placeOf(call: Call, conversation: Conversation, worktree: SubAgentBase["worktree"]) {
  if (!worktree) return workplace(call, conversation);
  return {
    checkout: await requireCheckout(worktree.root, call.client.connection()),
    baseline: worktree.baseline,
  };
}

/** A checkout's root is a real path, and an agent may reach it through a link. */
function nameIn(root: string, path: string): string[] {
  const folder = existsSync(dirname(path)) ? realpathSync.native(dirname(path)) : dirname(path);
  const name = nameWithin(root, join(folder, basename(path)));
  return name ? [name] : [];
}

/** Undefined where it cannot have changed a file. */
export async function observe(
  call: Call,
  conversation: Conversation,
  one: SubAgent,
  roster: Roster,
): Promise<Evidence | undefined> {
  const files = filesOf(one, roster);
  const worktree = one.base?.worktree;
  const hasOwnWorktree = worktree && worktree.root !== one.parent?.base?.worktree?.root;
  // Claude Code removes a worktree in which nothing has changed.
  if (worktree ? !existsSync(worktree.root) : files.own.length === 0 && !files.ownsRest) return;
  const { checkout, baseline } = await placeOf(call, conversation, worktree);
  const named = (paths: string[]) => new Set(paths.flatMap((path) => nameIn(checkout.root, path)));
  const evidence = await readPartOfChange(
    checkout,
    baseline,
    { from: one.base?.tree ?? baseline.base, to: one.end?.tree },
    {
      own: named(files.own),
      others: named(files.others),
      // With no snapshot from its start, what was there before cannot be told apart.
      ownsRest: Boolean(hasOwnWorktree || (one.base && files.ownsRest)),
    },
  );
  const paths = evidence.files.map(({ path }) => join(checkout.root, path));
  conversation.subAgents.add({ step: "observed", key: one.key, tree: evidence.result, paths });
  return evidence;
}
