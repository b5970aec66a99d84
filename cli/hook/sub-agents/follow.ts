import type { WorkAnswer } from "@/cli/hook/agent";
import type { Call } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { accept, followCarriedPlan } from "@/cli/hook/work/accept";
import { ONCE } from "@/client/signing/known-runs";
import { catchUp } from "./catch-up";
import { beforeItStops, tellParent } from "./notices";
import { baseIn } from "./observe";
import { traceOf } from "./record";
import { readRoster } from "./roster";
import { settle } from "./settle";
import type { Sighting } from "./sighting";
import type { Roster, SubAgent } from "./sub-agent";
import { ancestorsOf, isAtWork, isPlaced, isWithin } from "./sub-agent";

/** Answers one sighting of a sub-agent. */
export async function followSubAgent(
  call: Call,
  conversation: Conversation,
  sighting: Sighting,
): Promise<WorkAnswer | undefined> {
  if (await followCarriedPlan(call, conversation)) await accept(call, conversation, true);
  if (!conversation.state.work && !conversation.state.turn) return;
  const log = conversation.subAgents;
  const id = log.add(sighting);
  const roster = readRoster(log.entries());
  const one = roster.named.get(id);

  if (one) await noteBase(call, conversation, one, sighting);
  let answer: WorkAnswer | undefined;
  if (one && sighting.step === "stop") answer = await atStop(call, conversation, one, roster);
  else if (one?.launch && one.state === "stopped" && sighting.step === "return")
    await settle(call, conversation, one, roster, { canGoOn: false, deadline: call.deadline });
  else if (one && isPlaced(one) && conversation.state.work) await traceOf(call, conversation, one, ONCE);
  if (sighting.step !== "return") return answer;

  const { all } = readRoster(log.entries());
  const caller = all.find(({ agent }) => agent && agent === sighting.by);
  return caller || !sighting.by ? tellParent(log, caller, all) : undefined;
}

/** Taken as it is called, and again if it then starts in a worktree of its own. */
async function noteBase(
  call: Call,
  conversation: Conversation,
  one: SubAgent,
  sighting: Sighting,
): Promise<void> {
  if (one.end || (sighting.step !== "launch" && sighting.step !== "start")) return;
  if (sighting.step === "launch" ? one.base : !sighting.folder) return;
  const base = await baseIn(call, conversation, sighting.folder, one.base);
  if (base) conversation.subAgents.add({ step: "based", key: one.key, base });
}

async function atStop(call: Call, conversation: Conversation, one: SubAgent, roster: Roster) {
  const log = conversation.subAgents;
  const isBelow = (other: SubAgent) => other !== one && isWithin(other, one);
  // It is only waiting for those below it, or a later event has yet to say whose it is.
  const isEarly = !isPlaced(one) || roster.all.some((other) => isBelow(other) && isAtWork(other, Date.now()));
  if (!isEarly)
    await catchUp(call, conversation, (other) => ancestorsOf(other).some(({ key }) => key === one.key));
  const now = readRoster(log.entries());
  const current = now.all.find(({ key }) => key === one.key) ?? one;
  const notice = beforeItStops(tellParent(log, current, now.all));
  if (notice) {
    log.add({ step: "sent_back", key: one.key });
    return notice;
  }
  if (isEarly) return void log.add({ step: "let_go", key: one.key, undecided: true });
  return settle(call, conversation, current, now, { canGoOn: !one.returned, deadline: call.deadline });
}
