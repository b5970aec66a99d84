import {
  findingsText,
  notesText,
  paragraphs,
  planAsText,
  summaryText,
  verdictText,
  waitingText,
} from "@/cli/output/run-text";
import { oneLine, printable } from "@/cli/output/terminal";
import type { GateResult, Run } from "@/client/index";
import type { Answer } from "./agent";
import { HOW_TO_ANSWER } from "./markers";

export function notReviewed(why: string, link?: string): Answer {
  const headline = oneLine(`Countersign: this plan is not reviewed. ${why} ${link ?? ""}`);
  const advice =
    "Do not carry it out. Tell the user; presenting the same plan again collects any decision made since.";
  return { kind: "not_reviewed", headline, message: paragraphs(headline, advice), repeated: false };
}

export function notSubmitted(run: Run): Answer {
  const why = `This text was not submitted, because the run holds an earlier one. ${waitingText(run)}`;
  return notReviewed(`${why} Present it again after that.`, run.url);
}

/** Passes on what people wrote about a run that this text has left behind. */
export function withEarlierNotes(answer: Answer, earlier: Run): Answer {
  const notes = notesText(earlier);
  if (!notes) return answer;
  const message = paragraphs(answer.message, printable(`On the text before this one:\n${notes}`));
  return { ...answer, message, ...(answer.kind === "approved" && { hasNotes: true }) };
}

/** What an agent needs to know with an approval; empty where that is nothing. */
export function approvalNotes(run: Run, replaced: boolean): string {
  const open = run.findings.filter(({ status }) => status === "open");
  return paragraphs(
    replaced && "The approved text differs from yours. Follow the approved text, and no other.",
    notesText(run),
    findingsText("Left open by the reviewer", open),
  );
}

export function answerFor(
  { run, outcome, approved_plan, open_findings }: GateResult,
  repeated: boolean,
): Answer {
  if (outcome === "waiting") return notReviewed(waitingText(run), run.url);

  const byPerson = run.approved_by?.kind === "person";
  const replaced = outcome === "other_text_approved";
  const passes = approved_plan !== null && (byPerson || !replaced);
  const headline = oneLine(`Countersign: ${verdictText(run, passes ? "approved" : outcome)} ${run.url}`);
  const saying = (...parts: Parameters<typeof paragraphs>) => ({
    headline,
    repeated,
    message: printable(paragraphs(headline, ...parts)),
  });

  if (passes) {
    const approval = {
      by: byPerson ? "person" : "model",
      plan: planAsText(approved_plan),
      replaced,
    } as const;
    return {
      kind: "approved",
      ...approval,
      hasNotes: notesText(run) !== "",
      ...saying(approvalNotes(run, replaced), replaced && `The approved text:\n\n${approval.plan}`),
    };
  }
  if (outcome === "changes_requested") {
    return {
      kind: outcome,
      ...saying(
        summaryText(run),
        findingsText("Open findings", open_findings),
        notesText(run),
        HOW_TO_ANSWER,
      ),
    };
  }
  const advice = approved_plan
    ? `Do not carry out your text. Present the approved one, or a new plan. The approved text:\n\n${planAsText(approved_plan)}`
    : "Do not carry out this plan. Tell the user, and ask what they want instead.";
  return { kind: "rejected", ...saying(notesText(run), advice) };
}
