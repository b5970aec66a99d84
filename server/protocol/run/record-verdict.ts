import type { Review, ReviewReply, Verdict } from "@/server/protocol/review/reply";
import type { Turn } from "@/server/protocol/turn";
import { closeRound } from "./close-round";
import { hold, type Setback } from "./park";
import type { Exchange, Finding } from "./records";
import { approvePlan, missingModel, requestReview, yieldToRefusal } from "./request-review";
import { openFindings, policyOf } from "./state";

export type RecordVerdict = { ticket: number; revision: number; review: Review; exchange: Exchange };
type Mentions = Map<string, ReviewReply["earlier"][number]>;

/** The one place where a model approves a plan. */
export function recordVerdict(turn: Turn, { ticket, revision, review, exchange }: RecordVerdict): void {
  if (yieldToRefusal(turn, { ticket }) || turn.run.ticket !== ticket) {
    turn.emit({ type: "verdict_late", late: { ...exchange, revision, verdict: review.verdict } });
    return;
  }
  if (turn.run.parked) turn.follow({ type: "run_resumed" });

  const open = openFindings(turn.plan);
  const mentions = mentionsIn(review);
  const verdict = verdictBesideLedger(review, open, mentions);
  const { summary, unclear, form: origin } = review;
  const given = {
    round: { verdict, summary, unclear, ...exchange },
    findings: review.findings.map((finding) => ({ ...finding, quote: finding.quote || null, origin })),
    earlier: open.flatMap((finding) => rulingOn(finding, mentions, verdict) ?? []),
  };
  closeRound(turn, given, turn.given.actor);

  if (verdict !== "approve") return;
  if (policyOf(turn.run, turn.given.settings) === "model") approvePlan(turn);
  else requestReview(turn);
}

/** By the finding's id. A reviewer that says both is held to the stricter. */
function mentionsIn({ earlier }: Review): Mentions {
  const mentions: Mentions = new Map();
  for (const mention of earlier) {
    const id = mention.id.trim().toUpperCase();
    const known = mentions.get(id);
    if (!known || (known.status !== "open" && mention.status === "open"))
      mentions.set(id, { ...mention, id });
  }
  return mentions;
}

function rulingOn({ id, origin }: Finding, mentions: Mentions, verdict: Verdict) {
  const resolvedByApproval = verdict === "approve" && origin === "free_text";
  return mentions.get(id) ?? (resolvedByApproval ? { id, status: "resolved" as const, note: "" } : undefined);
}

function verdictBesideLedger(review: Review, open: Finding[], mentions: Mentions): Verdict {
  const stillBlocks = (finding: Finding) =>
    finding.severity === "blocker" &&
    rulingOn(finding, mentions, review.verdict)?.status !== "resolved" &&
    // Free text cannot close a finding by id. A person's go to that person, who signs such a run anyway.
    !(review.form === "free_text" && finding.origin === "person");
  const blocked = review.unclear || review.findings.some(({ severity }) => severity === "blocker");
  return blocked || open.some(stillBlocks) ? "request_changes" : review.verdict;
}

/** No round is spent and nothing advances. */
export function recordNoVerdict(turn: Turn, { ticket, ...setback }: { ticket: number } & Setback): void {
  const { kind, cause, tokens } = setback;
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
  } else {
    hold(turn, setback, "reviewer_unavailable");
  }
}
