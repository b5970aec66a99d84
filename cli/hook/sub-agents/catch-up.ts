import pLimit from "p-limit";
import type { Call } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { ONCE } from "@/client/signing/known-runs";
import { traceOf } from "./record";
import { readRoster } from "./roster";
import { isServerUp, settle } from "./settle";
import type { SubAgent } from "./sub-agent";
import { ancestorsOf, isPlaced } from "./sub-agent";

const LONGEST_WAIT_MS = 10 * 60_000;
/** Each takes a look at the working folder. */
const AT_A_TIME = 8;

/** Half of the hook's time is kept for what follows. */
export const halfway = ({ deadline }: Call) =>
  Date.now() + Math.min(LONGEST_WAIT_MS, (deadline - Date.now()) / 2);

/** Brings these sub-agents' traces up to date, before their parent is judged. Any that has not stopped is gone. */
export async function catchUp(
  call: Call,
  conversation: Conversation,
  among: (one: SubAgent) => boolean,
): Promise<void> {
  const deadline = halfway(call);
  const read = () => readRoster(conversation.subAgents.entries());
  // A call and a start that were never paired may be one sub-agent, which gets one trace.
  const isOpen = (one: SubAgent) =>
    among(one) && (one.end || one.trace || isPlaced(one)) && (one.state !== "let_go" || !one.settled);
  const open = read().all.filter(isOpen);
  if (open.length === 0 || !conversation.state.work || !(await isServerUp(call))) return;
  for (const one of open) await traceOf(call, conversation, one, ONCE).catch(() => {});

  // Children report before their parents, whose files include theirs.
  const depthOf = (one: SubAgent) => ancestorsOf(one).length;
  for (let depth = Math.max(...open.map(depthOf)); depth >= 0; depth--) {
    const roster = read();
    const level = roster.all.filter((one) => isOpen(one) && depthOf(one) === depth);
    await pLimit(AT_A_TIME).map(level, (one) =>
      settle(call, conversation, one, roster, { canGoOn: false, deadline }),
    );
  }
}
