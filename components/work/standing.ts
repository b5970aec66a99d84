import {
  Bot,
  CircleDashed,
  CircleDot,
  CircleSlash,
  Clock,
  MessageSquareQuote,
  Signature,
  Undo2,
} from "lucide-react";
import type { StatusLook } from "@/components/ui/badge";
import type { WorkView } from "@/server/features/work/wire";
import { REASON_LABELS } from "@/server/protocol/run/reasons";
import { hasEnded } from "@/server/protocol/run/state";
import { caveatsOf } from "@/server/protocol/work/caveats";
import { REVOKED } from "./looks";

type WorkLook = StatusLook & { detail: string };

/** Only a signature with nothing to add is green. */
function signed(work: WorkView): WorkLook {
  const last = work.attempts.at(-1);
  if (!last)
    return {
      tone: "warning",
      icon: MessageSquareQuote,
      label: "Passed on claims alone",
      detail:
        "Only the agent's own report was judged. No change was observed and no check was run, so this covers no code.",
    };
  const why = work.signature?.not_for_merge;
  if (why)
    return {
      tone: "warning",
      icon: Signature,
      label: "Signed, but it does not count for a merge",
      detail: why,
    };
  const [gravest] = caveatsOf(last, work);
  if (gravest)
    return { tone: "warning", icon: Signature, label: `Signed, ${gravest.phrase}`, detail: gravest.detail };
  const detail = "The change was observed, and its checks passed.";
  return { tone: "success", icon: Signature, label: "Signed", detail };
}

export function workLook(work: WorkView): WorkLook {
  const { run, signature, needs_person, validation, claim, revocations } = work;
  const last = work.attempts.at(-1);
  const quiet = (icon: WorkLook["icon"], label: string, detail: string): WorkLook => ({
    tone: "neutral",
    icon,
    label,
    detail,
  });
  if (run.imported) return quiet(CircleSlash, "An imported copy", "It signs nothing.");
  if (signature) return signed(work);
  if (hasEnded(run)) return quiet(CircleSlash, "Not signed", run.end_reason ?? "The run has ended.");
  if (run.phase !== "build") return quiet(Clock, "Not signed", "The work waits for an approved plan.");
  if (needs_person) {
    // The run's header spells out its own reason.
    const detail = run.attention ? `${REASON_LABELS[run.attention.reason]}.` : needs_person;
    return { tone: "warning", icon: CircleDot, label: "Not signed: needs a person", detail };
  }
  if (run.waiting_on === "model")
    return {
      tone: "accent",
      icon: CircleDashed,
      label: "Not signed yet",
      detail: "The validator is judging the work.",
    };
  if (claim)
    return quiet(Clock, "Not signed yet", "The agent has reported, and its evidence is still to come.");
  if (last && revocations.at(-1)?.attempt === last.attempt)
    return {
      ...REVOKED,
      detail:
        "It covers nothing any more. The agent hears of it at its next turn, and a person signs from now on.",
    };
  if (validation?.outcome === "failed")
    return {
      tone: "warning",
      icon: Undo2,
      label: "Sent back",
      detail: "The work is not signed. It is the agent's turn.",
    };
  return quiet(Bot, "Not signed yet", "It is the agent's turn.");
}

/** Some attempts spend nothing, such as an escalation, so the total is this one and those that are left. */
export function attemptText({ attempts, attempt, attempts_allowed, attempts_spent }: WorkView): string {
  const last = attempts.at(-1);
  if (!last) return `Attempt ${attempt} of ${Math.max(attempt, attempts_allowed)}`;
  const left = attempts_allowed - attempts_spent - (last.verdicts.length === 0 ? 1 : 0);
  return `Attempt ${last.attempt} of ${last.attempt + Math.max(left, 0)}`;
}
