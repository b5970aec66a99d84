import type { EventBody } from "./events";
import { REASON_LABELS } from "./run/reasons";
import type { DecisionKind } from "./run/records";
import { plural } from "./text";
import { describeTraceEvent } from "./trace/describe";

const DECIDED: Record<DecisionKind, string> = {
  approve: "approved the plan",
  request_changes: "requested changes",
  reject: "rejected the run",
  resume: "resumed the run",
  escalate: "escalated the run",
  review_again: "asked for a new review",
};

/** What the event's actor did, to follow their name. It holds no agent's text. */
export function describeEvent(event: EventBody): string {
  if ("trace" in event) return describeTraceEvent(event);
  switch (event.type) {
    case "run_created":
      return "created the run";
    case "questions_asked":
      return `asked ${plural(event.count, "question")}`;
    case "questions_answered":
      return "answered the questions";
    case "anchor_proposed":
      return event.anchor ? "proposed a goal" : "left the goal to a person";
    case "agent_stepped":
      return `took a step as ${event.role}, for ${plural(event.tokens, "token")}`;
    case "anchor_confirmed":
      return "confirmed the goal";
    case "plan_submitted":
      return `submitted revision ${event.revision}`;
    case "plan_repeated":
      return `sent refused revision ${event.revision} again`;
    case "refusal_recalled":
      return "found that a person has refused this text before";
    case "review_requested":
      return "asked a model for a review";
    case "person_requested":
      return `asked for a person (${REASON_LABELS[event.reason].toLowerCase()})`;
    case "verdict_given":
      if (event.round.repeat_of)
        return `had refused this text before, which stands as round ${event.round.round_index}`;
      return `${DECIDED[event.round.verdict]} in round ${event.round.round_index}`;
    case "verdict_late":
      return `answered too late on revision ${event.late.revision}`;
    case "tokens_spent":
      return `spent ${plural(event.tokens, "token")} without an answer`;
    case "decision_made":
      return event.decision.revoked ? "revoked the approval" : DECIDED[event.decision.decision];
    case "findings_waived":
      return `waived ${event.ids.join(", ")}`;
    case "plan_approved":
      return `countersigned revision ${event.revision}`;
    case "plan_sent_back":
      return "sent the plan back to its author";
    case "bound_raised":
      return `raised the bound on ${event.bound.replaceAll("_", " ")} by ${event.by.toLocaleString("en")}`;
    case "run_parked":
      return `parked the run (${REASON_LABELS[event.reason].toLowerCase()})`;
    case "run_resumed":
      return "set the run going again";
    case "agent_silent":
      return "noticed that the agent is silent";
    case "run_imported":
      return "imported the run as a record";
    case "agent_heard":
      return "sent a heartbeat";
    case "run_ended":
      return `ended the run as ${event.status}`;
  }
}
