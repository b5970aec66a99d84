import { currentRevision, defineCommand, defineReviewCommand, fromServer } from "@/server/protocol/command";
import type { Review, ReviewReply, Verdict } from "@/server/protocol/review/reply";
import { closeRound } from "./close-round";
import { missingModel } from "./missing-model";
import { hold, type Outage } from "./park";
import type { Exchange, Finding } from "./records";
import { approvePlan, endReviewIfRefused, requestReview } from "./request-review";
import { openFindings, policyOf } from "./state";

type Mentions = Map<string, ReviewReply["earlier"][number]>;

/** The one place where a model approves a plan. */
export const recordVerdict = defineReviewCommand({
  input: fromServer<{ ticket: number; revision: number; review: Review; exchange: Exchange }>(),
  subject: currentRevision,
  rule(context, { ticket, revision, review, exchange }) {
    if (endReviewIfRefused(context, ticket) || context.run.ticket !== ticket) {
      context.emit({ type: "verdict_late", late: { ...exchange, revision, verdict: review.verdict } });
      return;
    }
    if (context.run.parked) context.follow({ type: "run_resumed" });

    const open = openFindings(context.plan);
    const mentions = mentionsIn(review);
    const verdict = verdictBesideLedger(review, open, mentions);
    const { summary, unclear, form: origin } = review;
    const given = {
      round: { verdict, summary, unclear, ...exchange },
      findings: review.findings.map((finding) => ({ ...finding, quote: finding.quote || null, origin })),
      earlier: open.flatMap((finding) => rulingOn(finding, mentions, verdict) ?? []),
    };
    closeRound(context, given, context.given.actor);

    if (verdict !== "approve") return;
    if (policyOf(context.run, context.given.settings) === "model") approvePlan(context);
    else requestReview(context);
  },
});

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
export const recordNoVerdict = defineCommand({
  input: fromServer<{ ticket: number } & Outage>(),
  rule(context, { ticket, ...outage }) {
    const { kind, cause, tokens } = outage;
    if (tokens > 0) context.emit({ type: "tokens_spent", tokens });
    if (context.run.ticket !== ticket) return;

    // The reviewers may have changed since the review was asked for.
    const need =
      kind === "too_long"
        ? ({ reason: "too_long", detail: `No reviewer can read the whole plan. ${cause}` } as const)
        : missingModel(context.given, context.run.author.family);
    if (need) {
      if (context.run.parked) context.follow({ type: "run_resumed" });
      context.follow({ type: "person_requested", ...need });
    } else {
      hold(context, outage, "reviewer_unavailable");
    }
  },
});
