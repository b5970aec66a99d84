import type { Event } from "@/server/protocol/events";
import type { DecisionKind, Finding, NewFinding } from "./records";
import type { PlanHistory, Run } from "./state";

type Entry = Pick<Finding["history"][number], "kind" | "note">;
type Source = Pick<Finding, "by" | "revision" | "round_index">;

/** `run` is the head after the event. */
export function evolvePlan(plan: PlanHistory, event: Event, run: Run): PlanHistory {
  const source: Source = { by: event.actor, revision: run.revision, round_index: null };
  switch (event.type) {
    case "plan_submitted": {
      const { revision, draft, actor: by, at: created_at } = event;
      const entries = event.rebuttals.map(({ id, text }) => [id, { kind: "rebutted", note: text }] as const);
      return {
        ...plan,
        revisions: [...plan.revisions, { revision, ...draft, by, created_at, refused_in_version: null }],
        findings: annotated(plan.findings, new Map(entries), source),
      };
    }
    case "verdict_given": {
      const inRound = { ...source, round_index: event.round.round_index };
      const entries = event.earlier.map(
        ({ id, status, note }) => [id, { kind: status === "open" ? "still_open" : status, note }] as const,
      );
      return {
        ...plan,
        revisions: event.round.verdict === "approve" ? plan.revisions : markCurrent(plan, run.version),
        rounds: [...plan.rounds, { ...event.round, created_at: event.at }],
        findings: withNew(annotated(plan.findings, new Map(entries), inRound), event.findings, inRound),
      };
    }
    case "verdict_late":
      return { ...plan, late_verdicts: [...plan.late_verdicts, { ...event.late, created_at: event.at }] };
    case "decision_made":
      return {
        ...plan,
        revisions: revisionsAfter(event.decision.decision, plan, run),
        decisions: [...plan.decisions, { ...event.decision, by: event.actor, created_at: event.at }],
        findings: withNew(plan.findings, event.findings, source),
      };
    case "findings_waived": {
      const entries = event.ids.map((id) => [id, { kind: "waived", note: event.reason }] as const);
      return { ...plan, findings: annotated(plan.findings, new Map(entries), source) };
    }
    default:
      return plan;
  }
}

function markCurrent(
  { revisions }: PlanHistory,
  refused_in_version: number | null,
): PlanHistory["revisions"] {
  return revisions.map((revision) =>
    revision.revision === revisions.length ? { ...revision, refused_in_version } : revision,
  );
}

function revisionsAfter(decision: DecisionKind, plan: PlanHistory, run: Run): PlanHistory["revisions"] {
  if (decision === "request_changes") return markCurrent(plan, run.version);
  return decision === "review_again" ? markCurrent(plan, null) : plan.revisions;
}

function annotated(findings: Finding[], entries: Map<string, Entry>, source: Source): Finding[] {
  return findings.map((finding) => {
    const entry = entries.get(finding.id);
    if (!entry) return finding;
    const status = entry.kind === "resolved" || entry.kind === "waived" ? entry.kind : finding.status;
    return { ...finding, status, history: [...finding.history, { ...entry, ...source }] };
  });
}

function withNew(findings: Finding[], raised: NewFinding[], source: Source): Finding[] {
  const numbered = raised.map(
    (finding, index): Finding => ({
      id: `F${findings.length + index + 1}`,
      ...finding,
      status: "open",
      ...source,
      history: [],
    }),
  );
  return [...findings, ...numbered];
}
