import { setTimeout as sleep } from "node:timers/promises";
import type { Conversation } from "@/cli/hook/conversation";

const LONGEST_WAIT_MS = 10 * 60_000;
const POLL_MS = 250;

function running(conversation: Conversation): string[] {
  const states = conversation
    .entries()
    .flatMap((entry) => (entry.kind === "sub_agent" ? [[entry.id, entry.running] as const] : []));
  return [...new Map(states)].flatMap(([id, isRunning]) => (isRunning ? id : []));
}

/** For an agent that sends no event once its sub-agents are done. Half of the hook's time is kept for the verdict. */
export async function waitForSubAgents(conversation: Conversation, deadline: number): Promise<void> {
  const giveUpAt = Date.now() + Math.min(LONGEST_WAIT_MS, (deadline - Date.now()) / 2);
  while (running(conversation).length > 0 && Date.now() < giveUpAt) await sleep(POLL_MS);
  // One that has vanished is not waited for again.
  for (const id of running(conversation)) conversation.log({ kind: "sub_agent", id, running: false });
}
