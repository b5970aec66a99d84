import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Call } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { startBaseline } from "@/client/evidence/baseline";
import { openCheckout } from "@/client/evidence/checkout";
import type { Workplace } from "@/client/evidence/part";
import { readPartOfChange } from "@/client/evidence/part";
import { snapshot } from "@/client/evidence/snapshot";
import { requireCheckout } from "@/client/signing/find-checkout";
import { readTracked } from "@/client/signing/tracked-runs";
import { nameWithin } from "@/local/name-within";
import type { Evidence } from "@/server/protocol/work/evidence";
import { filesOf } from "./files-of";
import type { SubAgentBase } from "./log";
import type { Roster, SubAgent } from "./sub-agent";

/** Where the piece of work is done, and what it is compared with. */
async function workplace(call: Call, conversation: Conversation): Promise<Workplace> {
  const { work, turn } = conversation.state;
  const root = work?.root ?? turn?.root;
  if (!root) throw new Error("No work is followed here.");
  const checkout = await requireCheckout(root, call.client.connection());
  const baseline = work ? readTracked(checkout, work.run)?.baseline : turn?.baseline;
  if (!baseline) throw new Error("This machine has lost the base of the run.");
  return { checkout, baseline };
}

/** The folder as it is now, unless `known` is a base in the same checkout. Any other repository counts as the run's. */
export async function baseIn(
  call: Call,
  conversation: Conversation,
  folder: string | undefined,
  known?: SubAgentBase,
): Promise<SubAgentBase | undefined> {
  const [run, found] = await Promise.all([
    workplace(call, conversation),
    folder ? openCheckout(folder) : undefined,
  ]);
  const checkout = found?.commonDir === run.checkout.commonDir ? found : run.checkout;
  if (known && checkout.root === (known.worktree?.root ?? run.checkout.root)) return;
  if (checkout.root === run.checkout.root) return { tree: await snapshot(checkout, run.baseline) };
  const { baseline } = await startBaseline(checkout, { filters: run.baseline.filters });
  return { tree: baseline.seen, worktree: { root: checkout.root, baseline, isOwn: known !== undefined } };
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
  // Claude Code removes a worktree in which nothing has changed.
  if ((files.own.length === 0 && !files.ownsRest) || (worktree && !existsSync(worktree.root))) return;
  const run = await workplace(call, conversation);
  const place = worktree
    ? { ...worktree, checkout: await requireCheckout(worktree.root, call.client.connection()) }
    : run;
  const { root } = place.checkout;
  const named = (paths: string[]) => new Set(paths.flatMap((path) => nameIn(root, path)));
  const trees = { from: one.base?.tree ?? run.baseline.base, to: one.end?.tree };
  const evidence = await readPartOfChange(place, run, trees, {
    ...files,
    own: named(files.own),
    others: named(files.others),
  });
  const paths = evidence.files.map(({ path }) => join(root, path));
  conversation.subAgents.add({ step: "observed", key: one.key, tree: evidence.result, paths });
  return evidence;
}
