import { setTimeout as sleep } from "node:timers/promises";
import type { WorkAnswer } from "@/cli/hook/agent";
import type { Call } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { halfway } from "./catch-up";
import { tellParent } from "./notices";
import { readRoster } from "./roster";
import { isAtWork } from "./sub-agent";

const POLL_MS = 250;

/** For an agent that sends no event once its sub-agents are done. */
export async function waitForSubAgents(call: Call, conversation: Conversation): Promise<void> {
  const giveUpAt = halfway(call);
  const anyAtWork = () =>
    readRoster(conversation.subAgents.entries()).all.some((one) => isAtWork(one, Date.now()));
  while (anyAtWork() && Date.now() < giveUpAt) await sleep(POLL_MS);
  conversation.reload();
}

export function tellMainAgent({ subAgents }: Conversation): WorkAnswer | undefined {
  return tellParent(subAgents, undefined, readRoster(subAgents.entries()).all);
}
