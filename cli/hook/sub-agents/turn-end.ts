import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import type { WorkAnswer } from "@/cli/hook/work/notices";
import { ONCE } from "@/client/signing/known-runs";
import { ancestorsOf, isAtWork, isPlaced } from "./lineage";
import { tellParent } from "./notices";
import { traceOf } from "./record";
import type { SubAgent } from "./roster";
import { readRoster } from "./roster";
import { settle } from "./settle";

const LONGEST_WAIT_MS = 10 * 60_000;
const POLL_MS = 250;

/** Half of the hook's time is kept for what follows. */
const halfway = ({ deadline }: Call) => Date.now() + Math.min(LONGEST_WAIT_MS, (deadline - Date.now()) / 2);

/** For an agent that sends no event once its sub-agents are done. */
export async function waitForSubAgents(call: Call, conversation: Conversation): Promise<void> {
  const giveUpAt = halfway(call);
  const anyAtWork = () =>
    readRoster(conversation.subAgents.entries()).all.some((one) => isAtWork(one, Date.now()));
  while (anyAtWork() && Date.now() < giveUpAt) await sleep(POLL_MS);
  conversation.reload();
}

/** Brings the tree up to date before the whole work is judged. Whoever is still at work by now is gone. */
export async function closeSubAgents(call: Call, conversation: Conversation): Promise<void> {
  const log = conversation.subAgents;
  const deadline = halfway(call);
  const roster = readRoster(log.entries());
  // A call and a start that were never paired may be one sub-agent, which gets one trace.
  const open = roster.all.filter(
    (one) => (one.end || isPlaced(one) || one.trace) && (one.state !== "let_go" || !one.settled),
  );
  if (open.length === 0) return;
  // Parents are traced before their children, and report after them.
  for (const one of open) await traceOf(call, conversation, one, ONCE).catch(() => {});
  const depthOf = (one: SubAgent) => ancestorsOf(one).length;
  for (const depth of [...new Set(open.map(depthOf))].sort((left, right) => right - left)) {
    const level = open.filter((one) => depthOf(one) === depth);
    await Promise.all(
      level.map((one) => settle(call, conversation, one, roster, { canGoOn: false, deadline })),
    );
  }
}

export function tellMainAgent({ subAgents }: Conversation): WorkAnswer | undefined {
  return tellParent(subAgents, undefined, readRoster(subAgents.entries()).all);
}
