import { type Finding, type Outcome, outcomeOf, type Run, type RunSummary } from "@/client/index";
import { REASON_LABELS } from "@/server/protocol/run/reasons";
import type { Decision, ItemReason } from "@/server/protocol/run/records";
import { indented, oneLine } from "./terminal";

const DECISION_VERBS: Record<Decision["decision"], string> = {
  approve: "approved",
  request_changes: "requested changes to",
  reject: "rejected",
  resume: "resumed the run at",
  escalate: "escalated",
  review_again: "asked for a new review of",
};

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** A newer server may give a reason that this command has no words for. */
const reasonLabel = (reason: ItemReason) => REASON_LABELS[reason] ?? oneLine(reason.replaceAll("_", " "));

export function stateLabel(run: RunSummary): string {
  if (run.parked_reason) return `parked: ${reasonLabel(run.parked_reason).toLowerCase()}`;
  const outcome = outcomeOf(run);
  if (outcome === "waiting") return run.waiting_on === "model" ? "in review" : "waiting for a person";
  if (outcome === "approved" && run.approved_revision === null) return "completed";
  if (outcome === "changes_requested" && run.revision === 0) return "waiting for the agent";
  return outcome.replace("_", " ");
}

export function waitingText(run: Run): string {
  if (run.waiting_on === "model") {
    return `Revision ${run.revision} is with the reviewer (round ${run.rounds_spent + 1} of ${run.max_review_rounds}).`;
  }
  if (!run.attention) return "Waiting for a person.";
  const { reason, detail } = run.attention;
  return `Waiting for a person. ${run.status === "parked" ? "Parked. " : ""}${reasonLabel(reason)}: ${oneLine(detail)}`;
}

function changesText({ revision, rounds, rounds_spent, max_review_rounds }: Run): string {
  const round = rounds.at(-1);
  const repeat =
    round?.revision === revision && round.repeat_of
      ? " The reviewer refused this same text before, so that verdict stands."
      : "";
  return `Changes requested on revision ${revision} (${rounds_spent} of ${max_review_rounds} rounds spent).${repeat}`;
}

export function verdictText(run: Run, outcome: Outcome): string {
  const approver = oneLine(run.approved_by?.name ?? "the reviewer");
  switch (outcome) {
    case "approved":
      return run.approved_revision === null
        ? "Completed."
        : `Approved by ${approver} (revision ${run.approved_revision}).`;
    case "other_text_approved":
      return `This text is not approved: ${approver} approved other text (revision ${run.approved_revision}).`;
    case "changes_requested":
      return run.revision === 0 ? "Waiting for the agent." : changesText(run);
    case "waiting":
      return `Not approved yet. ${waitingText(run)}`;
    case "rejected":
      return "Rejected.";
    case "stopped":
      return "Stopped.";
  }
}

function findingText({ id, severity, status, title, detail, quote, history }: Finding): string {
  const last = history.at(-1);
  return [
    `  ${id} [${severity}${status === "open" ? "" : `, ${status}`}] ${oneLine(title)}`,
    quote && indented(quote, "     > "),
    detail.trim() !== title.trim() && indented(detail, "     "),
    last?.note && indented(`${last.kind.replace("_", " ")}: ${last.note}`, "     "),
  ]
    .filter(Boolean)
    .join("\n");
}

export function findingsText(heading: string, findings: Finding[]): string {
  return findings.length > 0 ? `${heading}:\n${findings.map(findingText).join("\n")}` : "";
}

/** The reviewer's own words on the present revision, unless a finding already holds them. */
export function summaryText(run: Run): string {
  const round = run.rounds.at(-1);
  if (round?.revision !== run.revision || !round.summary.trim()) return "";
  if (round.findings.some(({ origin }) => origin === "free_text")) return "";
  const caveat = round.independence === "not_verified" ? " (independence not verified)" : "";
  return `${oneLine(round.reviewer)}${caveat} said:\n${indented(round.summary)}`;
}

/** What people wrote with their decisions, oldest first. */
export function notesText(run: Run): string {
  const written = run.decisions.filter(({ reason, comments }) => reason || comments.length > 0);
  const lines = written.flatMap(({ by, decision, revision, reason, comments, revoked }) => [
    `${oneLine(by.name)} ${revoked ? "took back the approval of" : DECISION_VERBS[decision]} revision ${revision}:`,
    reason && indented(reason),
    ...comments.flatMap(({ quote, text }) => [quote && indented(quote, "  > "), indented(text)]),
  ]);
  return lines.filter(Boolean).join("\n");
}
