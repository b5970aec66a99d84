import {
  ArrowUpRight,
  Check,
  CircleCheck,
  CircleDot,
  CircleMinus,
  Info,
  OctagonAlert,
  Play,
  RotateCw,
  TriangleAlert,
  Undo2,
  X,
} from "lucide-react";
import type { StatusLook } from "@/components/ui/badge";
import type { Severity, Verdict } from "@/server/protocol/review/reply";
import type { Decision, DecisionKind, Finding } from "@/server/protocol/run/records";

export const SEVERITIES: Record<Severity, StatusLook> = {
  blocker: { tone: "danger", icon: OctagonAlert, label: "Blocker" },
  major: { tone: "warning", icon: TriangleAlert, label: "Major" },
  minor: { tone: "neutral", icon: Info, label: "Minor" },
};

export const FINDING_STATES: Record<Finding["status"], StatusLook> = {
  open: { tone: "warning", icon: CircleDot, label: "Open" },
  resolved: { tone: "success", icon: CircleCheck, label: "Resolved" },
  waived: { tone: "neutral", icon: CircleMinus, label: "Waived" },
};

/** `label` is the decision once made. */
export const DECISIONS: Record<DecisionKind, StatusLook & { keys: string }> = {
  approve: { tone: "success", icon: Check, label: "Approved", keys: "a" },
  request_changes: { tone: "warning", icon: Undo2, label: "Requested changes", keys: "r" },
  reject: { tone: "danger", icon: X, label: "Rejected", keys: "x" },
  resume: { tone: "accent", icon: Play, label: "Resumed", keys: "u" },
  escalate: { tone: "warning", icon: ArrowUpRight, label: "Escalated", keys: "s" },
  review_again: { tone: "accent", icon: RotateCw, label: "Asked for a new review", keys: "Shift+R" },
};

export function decisionLook({ decision, revoked }: Pick<Decision, "decision" | "revoked">): StatusLook {
  const { tone, icon, label } = DECISIONS[decision];
  return { tone, icon, label: revoked ? "Revoked the approval" : label };
}

export function verdictLook(verdict: Verdict): StatusLook {
  return decisionLook({ decision: verdict, revoked: false });
}

/** Blockers first, then in the order raised. */
export function openFindings(findings: Finding[]): Finding[] {
  const rank = (finding: Finding) => Object.keys(SEVERITIES).indexOf(finding.severity);
  return findings.filter(({ status }) => status === "open").sort((left, right) => rank(left) - rank(right));
}
