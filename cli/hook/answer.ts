import {
  findingsText,
  notesText,
  paragraphs,
  summaryText,
  verdictText,
  waitingText,
} from "@/cli/output/run-text";
import { oneLine, printable } from "@/cli/output/terminal";
import type { GateResult, Run } from "@/client/index";
import { planAsText, headline as shortened } from "@/server/protocol/text";
import type { Answer, Approval } from "./agent";
import { HOW_TO_ANSWER } from "./markers";

export const PRESENT_AGAIN = "Present the same plan again now, unchanged. That call waits for the decision.";
/** For a user who is about to be asked. */
export const NOT_APPROVED = "NOT APPROVED. Yes goes ahead without a second signature.";
export const LEAVE_PLAN_MODE = "To go on without a second signature, leave plan mode with Shift+Tab.";

/** Codex cuts a hook's text at about 2,500 tokens of four bytes, and Claude Code at 10,000 characters. */
export const WHOLE_BYTES = 8000;
/** A long reason would push the link off the screen. */
const REASON_CHARACTERS = 500;

export function reasonAndLink(why: string, link = ""): string {
  // A vendor's error, or a person's note, may end in no full stop.
  return `${shortened(oneLine(why), REASON_CHARACTERS).replace(/[\p{L}\p{N}]$/u, "$&.")} ${link}`;
}

const approvedText = (plan: string) => printable(`The approved text:\n\n${plan}`);

export const arrivesWhole = (message: string) => Buffer.byteLength(message) <= WHOLE_BYTES;

/** Both agents keep a long text's start, and save all of it in a file that they name. */
export function withAdviceIfLong(message: string): string {
  if (arrivesWhole(message)) return message;
  return paragraphs(
    "This message is long. If it is cut short, read the file that holds all of it first.",
    message,
  );
}

/** For an agent whose terminal shows the text for the model: the user's line, unless that text starts with it. */
export function lineBeside(forModel: string, { headline }: Answer, attended = false): string | undefined {
  return attended && forModel.startsWith(headline) ? undefined : headline;
}

export function approvalText({ message, replaced, plan }: Approval): string {
  return paragraphs(message, replaced && approvedText(plan));
}

export function notReviewed(why: string, link?: string, state = "not reviewed"): Answer {
  const headline = oneLine(`Countersign: this plan is ${state}. ${reasonAndLink(why, link)}`);
  const advice =
    "Do not carry it out. Tell the user, who can leave plan mode to go on anyway. Presenting the same plan later collects any decision made since.";
  return { kind: "not_reviewed", headline, message: paragraphs(headline, advice), repeated: false };
}

export function notSubmitted(run: Run): Answer {
  const why =
    "This text was not submitted, because the run holds an earlier one. Present it again after a decision.";
  return notReviewed(`${why} ${waitingText(run)}`, run.url);
}

function cannotReview(why: string): Answer {
  const line = `Countersign: this plan is not reviewed, because ${why}`;
  // It spends no round, so it counts towards a dead end.
  return { kind: "changes_requested", headline: line, message: line, repeated: true };
}

export const NOTHING_TO_ESCALATE = cannotReview(
  "it escalates and no review is open. Take out its Countersign-Escalate line, and present it again.",
);

export const STILL_BEING_WRITTEN = cannotReview(
  "it came together with an edit or a command. Present it again, with no other call beside it.",
);

export function stoppedWaiting(link = ""): Answer {
  const headline = oneLine(`Countersign: you stopped the wait, and this plan is not approved. ${link}`);
  return { kind: "waiting", headline, message: headline, repeated: false };
}

export function waitingNotice(run: Run, auto: boolean, stopKey = "Esc"): Answer {
  const next = auto ? "leave plan mode with Shift+Tab" : "ask for the same plan again";
  const notice = reasonAndLink(waitingText(run), `Decide at ${run.url}`);
  return {
    kind: "waiting",
    headline: oneLine(`Countersign: ${notice} (To go on without a decision, press ${stopKey}, and ${next}.)`),
    message: oneLine(`Countersign: not approved yet. A person must decide, at ${run.url}`),
    repeated: false,
  };
}

/** Passes on what people wrote about a run that this text has left behind. */
export function withEarlierNotes(answer: Answer, earlier: Run): Answer {
  const notes = notesText(earlier);
  if (!notes) return answer;
  const message = paragraphs(answer.message, printable(`On the text before this one:\n${notes}`));
  return { ...answer, message, ...(answer.kind === "approved" && { hasNotes: true }) };
}

/** What an agent needs to know with an approval; empty where that is nothing. */
function approvalNotes(run: Run, replaced: boolean): string {
  const open = run.findings.filter(({ status }) => status === "open");
  return paragraphs(
    replaced && "The approved text differs from yours. Follow the approved text, and no other.",
    notesText(run),
    findingsText("Left open by the reviewer", open),
  );
}

/** With any edited text, since the user may have gone on before the hook could write it to the plan's file. */
export function notesAfterApproval(run: Run): string | undefined {
  const edited = run.approved_plan !== null && approvedText(planAsText(run.approved_plan));
  const notes = run.approved_by && approvalNotes(run, Boolean(edited));
  return notes ? printable(paragraphs("From Countersign:", notes, edited)) : undefined;
}

export function answerFor(
  { run, outcome, approved_plan, open_findings }: GateResult,
  repeated: boolean,
): Answer {
  if (outcome === "waiting") {
    return notReviewed(
      `${run.waiting_on === "model" ? "No verdict came in time. " : ""}${waitingText(run)}`,
      run.url,
      run.rounds_spent > 0 ? "not reviewed to the end" : undefined,
    );
  }

  const byPerson = run.approved_by?.kind === "person";
  const replaced = outcome === "other_text_approved";
  const passes = approved_plan !== null && (byPerson || !replaced);
  const caveat = passes && replaced ? "The approved text is not the agent's." : "";
  const headline = oneLine(
    `Countersign: ${verdictText(run, passes ? "approved" : outcome)} ${caveat} ${run.url}`,
  );
  const saying = (...parts: Parameters<typeof paragraphs>) => ({
    headline,
    repeated,
    message: printable(paragraphs(headline, ...parts)),
  });

  if (passes) {
    const approval = {
      run: run.id,
      by: byPerson ? "person" : "model",
      plan: planAsText(approved_plan),
      replaced,
    } as const;
    return {
      kind: "approved",
      ...approval,
      hasNotes: notesText(run) !== "",
      ...saying(approvalNotes(run, replaced)),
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
