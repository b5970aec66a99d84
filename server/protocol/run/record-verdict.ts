import { independenceOf } from "@/server/protocol/review/families";
import type { Review, ReviewReply, Verdict } from "@/server/protocol/review/reply";
import { plural } from "@/server/protocol/text";
import type { Turn } from "@/server/protocol/turn";
import type { Exchange, Finding } from "./records";
import { approvePlan, missingModel, park, parkIfOverBudget, requestReview } from "./request-review";
import { openFindings, policyOf } from "./state";

export type RecordVerdict = { ticket: number; revision: number; review: Review; exchange: Exchange };

export function recordVerdict(turn: Turn, { ticket, revision, review, exchange }: RecordVerdict): void {
  if (turn.run.ticket !== ticket) {
    turn.emit({ type: "verdict_late", late: { ...exchange, revision, verdict: review.verdict } });
    return;
  }
  if (turn.run.parked) turn.follow({ type: "run_resumed" });

  const open = openFindings(turn.plan);
  const verdict = verdictBesideLedger(review, open);
  const round_index = turn.run.rounds_spent + 1;
  const outOfRounds = round_index >= turn.run.max_review_rounds;
  const outcome = verdict === "approve" ? "approved" : outOfRounds ? "escalate" : "loop_back";
  const { summary, unclear, form: origin } = review;
  const independence = independenceOf(exchange.family, turn.run.author.family);
  turn.emit({
    type: "verdict_given",
    round: { round_index, revision, verdict, outcome, summary, unclear, independence, ...exchange },
    findings: review.findings.map((finding) => ({ ...finding, quote: finding.quote || null, origin })),
    earlier: open.flatMap((finding) => rulingOn(finding, review, verdict) ?? []),
  });

  if (outcome === "loop_back") turn.follow({ type: "plan_sent_back" });
  else if (outcome === "escalate") park(turn, "round_cap", disagreement(turn));
  else if (policyOf(turn.run, turn.given.settings) === "model") approvePlan(turn);
  else requestReview(turn);
}

function rulingOn(
  finding: Finding,
  review: Review,
  verdict: Verdict,
): ReviewReply["earlier"][number] | undefined {
  const mentions = review.earlier.filter(({ id }) => id.trim().toUpperCase() === finding.id);
  // A reviewer that says both is held to the stricter.
  const mention = mentions.find(({ status }) => status === "open") ?? mentions[0];
  if (mention) return { ...mention, id: finding.id };
  if (verdict === "approve" && finding.origin === "free_text")
    return { id: finding.id, status: "resolved", note: "" };
  return undefined;
}

function verdictBesideLedger(review: Review, open: Finding[]): Verdict {
  const stillBlocks = (finding: Finding) =>
    finding.severity === "blocker" &&
    rulingOn(finding, review, review.verdict)?.status !== "resolved" &&
    // Free text cannot close a finding by id. A person's go to that person, who signs such a run anyway.
    !(review.form === "free_text" && finding.origin === "person");
  const blocked = review.unclear || review.findings.some(({ severity }) => severity === "blocker");
  return blocked || open.some(stillBlocks) ? "request_changes" : review.verdict;
}

function disagreement({ run, plan }: Turn): string {
  const open = plural(openFindings(plan).length, "finding");
  return `The reviewer still asks for changes after ${plural(run.rounds_spent, "round")}, with ${open} open.`;
}

export type NoVerdict = { ticket: number; kind: "outage" | "too_long"; cause: string; tokens: number };

/** No round is spent and nothing advances. */
export function recordNoVerdict(turn: Turn, { ticket, kind, cause, tokens }: NoVerdict): void {
  if (tokens > 0) turn.emit({ type: "tokens_spent", tokens });
  if (turn.run.ticket !== ticket) return;

  // The reviewers may have changed since the review was asked for.
  const need =
    kind === "too_long"
      ? ({ reason: "too_long", detail: `No reviewer can read the whole plan. ${cause}` } as const)
      : missingModel(turn.given, turn.run.author.family);
  if (need) {
    if (turn.run.parked) turn.follow({ type: "run_resumed" });
    turn.follow({ type: "person_requested", ...need });
  } else if (!parkIfOverBudget(turn) && !turn.run.parked) {
    park(turn, "reviewer_unavailable", cause);
  }
}
