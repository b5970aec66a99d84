import { setTimeout as sleep } from "node:timers/promises";
import { type Client, hasCode } from "@/client/index";
import { clip, messageOf } from "@/server/protocol/text";

const POLL_MS = 1000;

/** Submits the evidence whenever the run's agent has reported over MCP, and looks once more after that agent has ended. */
export async function collectAtEachReport(
  client: Client,
  id: string,
  agentEnded: AbortSignal,
): Promise<void> {
  for (let isLast = false; !isLast; ) {
    await sleep(POLL_MS, undefined, { signal: agentEnded }).catch(() => {});
    isLast = agentEnded.aborted;
    try {
      const { claim, run } = await client.getWork(id);
      if (claim && run.status === "active") await client.finishWork(id, { timeoutSeconds: 0 });
    } catch (error) {
      if (hasCode(error, "unreachable")) continue;
      // The terminal is the agent's, and the agent would wait for ever.
      const reason = clip(`The evidence could not be collected. ${messageOf(error)}`, 2000);
      await client.escalate(id, { reason }).catch(() => {});
    }
  }
}
