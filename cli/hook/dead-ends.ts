import { readThread, saveThread } from "@/cli/plans/thread";
import type { Answer } from "./agent";

const MOST_DEAD_ENDS = 3;

/** No agent caps the denials of a tool, and the server cannot count those that spend no round. */
export function countDeadEnd(identity: string, answer: Answer, auto: boolean): Answer {
  if (answer.kind === "waiting") return answer;
  const isDeadEnd = answer.kind === "not_reviewed" ? auto : answer.kind !== "approved" && answer.repeated;
  try {
    const thread = readThread(identity);
    const count = isDeadEnd ? (thread.dead_ends ?? 0) + 1 : 0;
    if (count || thread.dead_ends) saveThread(identity, { ...thread, dead_ends: count % MOST_DEAD_ENDS });
    return { ...answer, stuck: count >= MOST_DEAD_ENDS };
  } catch {
    // If the count cannot be saved, stop the agent, which could otherwise loop for ever.
    return { ...answer, stuck: isDeadEnd };
  }
}
