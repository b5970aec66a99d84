import {
  Bot,
  CircleCheck,
  CircleDashed,
  CircleEllipsis,
  CircleMinus,
  CirclePlay,
  CircleSlash,
  CircleX,
  Cog,
  Cpu,
  NotepadText,
  ShieldCheck,
  ShieldX,
  Undo2,
  User,
} from "lucide-react";
import { reasonLook } from "@/components/run/looks";
import type { StatusLook } from "@/components/ui/badge";
import type { TraceRow } from "@/server/features/traces/wire";
import type { ReportOutcome, RetryFrom } from "@/server/protocol/trace/objects";
import type { TraceStatus, ValidationOutcome } from "@/server/protocol/trace/records";

export const ACTOR_ICONS = { person: User, agent: Bot, model: Cpu, system: Cog };

export const STATUSES: Record<TraceStatus, StatusLook> = {
  running: { tone: "accent", icon: CirclePlay, label: "Running" },
  validating: { tone: "accent", icon: CircleDashed, label: "Validating" },
  awaiting_review: { tone: "accent", icon: CircleEllipsis, label: "Awaiting review" },
  accepted: { tone: "success", icon: CircleCheck, label: "Accepted" },
  failed: { tone: "danger", icon: CircleX, label: "Failed" },
  superseded: { tone: "neutral", icon: CircleMinus, label: "Superseded" },
  revision_requested: { tone: "warning", icon: Undo2, label: "Sent back" },
  abandoned: { tone: "neutral", icon: CircleSlash, label: "Abandoned" },
  recorded: { tone: "neutral", icon: NotepadText, label: "Recorded" },
};

export const VALIDATIONS: Record<ValidationOutcome, StatusLook> = {
  passed: { tone: "success", icon: ShieldCheck, label: "Validation passed" },
  failed: { tone: "danger", icon: ShieldX, label: "Validation failed" },
};

export const CLAIMS: Record<ReportOutcome, string> = {
  satisfied: "The agent says it is done",
  partial: "The agent says it is partly done",
  failed: "Reported as failed",
  protocol_error: "No valid report from the agent",
};

export const RETRY_FROM: Record<RetryFrom, string> = {
  evidence: "The evidence",
  output: "The output",
  hypothesis: "The approach",
  task_definition: "The task itself",
};

/** A trace's most important state, in one icon and a few words. */
export function traceLook({ status, attention, validation }: TraceRow): StatusLook {
  if (attention) return reasonLook(attention);
  return status === "awaiting_review" && validation === "failed" ? VALIDATIONS.failed : STATUSES[status];
}

export function waitsText(trace: TraceRow): string {
  if (trace.attention) return `A person: ${traceLook(trace).label.toLowerCase()}`;
  if (trace.waits_on === "parent" && trace.sub_agent) return "Its coding agent's hook";
  if (trace.waits_on === "parent")
    return trace.status === "awaiting_review" ? "Its parent's review" : "Its parent's next action";
  return { person: "A person", model: "The validator", agent: "Its agent" }[trace.waits_on ?? "agent"];
}
