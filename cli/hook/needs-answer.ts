import type { JsonObject } from "@/server/protocol/text";
import type { AgentName } from "./agent";
import { Conversation } from "./conversation";
import type { GateMode } from "./flags";
import { MOMENTS } from "./moments/index";

/** Notes what the event tells, and says whether it calls for more than that. It runs no git and calls no server. */
export function needsAnswer(agent: AgentName, gate: GateMode, event: JsonObject): boolean {
  const moment = MOMENTS[agent](event);
  if (!moment || moment.kind === "plan") return moment !== undefined;
  if (gate === "plans") return moment.kind === "dialog";

  const conversation = Conversation.of(agent, event);
  const { work, offer, turn, watch, cleared, news, signed } = conversation.state;
  const { subAgents } = conversation;
  switch (moment.kind) {
    case "sub_agent":
      if (moment.sighting.step !== "tool") return Boolean(work || turn || cleared);
      // A command in the background may still be writing when a sub-agent starts.
      if (!subAgents.isEmpty || (moment.sighting.background && (work || turn)))
        subAgents.add(moment.sighting);
      return false;
    case "answers":
    case "dialog":
      if (moment.text) conversation.log({ kind: "words", text: moment.text });
      return moment.kind === "dialog" && moment.accepted;
    case "prompt":
      conversation.log({ kind: "prompt", text: moment.text, turn: moment.turn });
      if (!subAgents.isEmpty) subAgents.add({ step: "prompt" });
      return gate === "all" || Boolean(work || cleared || news || signed || (offer && moment.accepts));
    case "new_context":
      return moment.cleared || Boolean(work || turn);
    case "turn_end":
      for (const text of moment.scheduled ?? []) conversation.log({ kind: "not_the_user", text });
      return !moment.pauses && Boolean(work || turn || watch || cleared);
  }
}
