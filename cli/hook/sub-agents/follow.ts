import type { Call } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { accept, followCarriedPlan } from "@/cli/hook/work/accept";
import type { WorkAnswer } from "@/cli/hook/work/notices";
import { ONCE } from "@/client/signing/known-runs";
import { isAtWork, isPlaced, isWithin } from "./lineage";
import { beforeItStops, tellParent } from "./notices";
import { baseNow, worktreeBase } from "./observe";
import { traceOf } from "./record";
import type { Roster, SubAgent } from "./roster";
import { readRoster } from "./roster";
import { settle } from "./settle";
import type { Sighting } from "./sighting";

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

async function noteBase(
  call: Call,
  conversation: Conversation,
  one: SubAgent,
  sighting: Sighting,
): Promise<void> {
  if (one.end) return;
  const base =
    sighting.step === "launch" && !one.base
      ? await baseNow(call, conversation, one)
      : sighting.step === "start" &&
        sighting.folder &&
        (await worktreeBase(call, conversation, sighting.folder));
  if (base) conversation.subAgents.add({ step: "based", key: one.key, base });
}

async function atStop(call: Call, conversation: Conversation, one: SubAgent, roster: Roster) {
  const log = conversation.subAgents;
  const notice = beforeItStops(tellParent(log, one, roster.all));
  if (notice) {
    log.add({ step: "sent_back", key: one.key });
    return notice;
  }
  // It is only waiting for those below it, or a later event has yet to say whose it is.
  const isEarly = roster.all.some(
    (other) => other !== one && isWithin(other, one) && isAtWork(other, Date.now()),
  );
  if (isEarly || !isPlaced(one)) return void log.add({ step: "let_go", key: one.key, undecided: true });
  return settle(call, conversation, one, roster, { canGoOn: !one.returned, deadline: call.deadline });
}
