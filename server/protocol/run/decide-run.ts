import { z } from "zod";
import { currentRevision, defineCommand, defineReviewCommand } from "@/server/protocol/command";
import type { DecisionContext, ReviewContext } from "@/server/protocol/decision-context";
import { describeEvent, type Event } from "@/server/protocol/events";
import { Id, Label, Note, Wait } from "@/server/protocol/fields";
import { LIMITS } from "@/server/protocol/limits";
import { badField, RequestError, refuse } from "@/server/protocol/request-error";
import { headline } from "@/server/protocol/text";
import { closeTree, returnRoot } from "@/server/protocol/trace/close";
import { type CheckedDecision, checkDecision, resumesInPlan } from "./allowed-decisions";
import { askForAnchor } from "./clarify";
import { draftOf } from "./draft";
import { endedMessage, requirePerson } from "./guards";
import { PlanField } from "./inputs";
import { requireSigner } from "./own-work";
import { type Comment, DecisionKind, type NewFinding } from "./records";
import { askPersonAgain } from "./refusals";
import { approvePlan, requestReview } from "./request-review";
import { hasEnded, isClarifying, openFindings } from "./state";

export const DecideInput = z.strictObject({
  id: Id,
  decision: DecisionKind,
  revision: z.int().min(0).nullish().describe("The revision that you read; 0 or null if there is none."),
  version: z.int().describe("The run's version when you read it."),
  reason: z.string().trim().max(20_000).nullish(),
  comments: z
    .array(z.strictObject({ text: Note, quote: Note.nullish() }))
    .max(LIMITS.comments)
    .nullish(),
  plan: PlanField.nullish().describe(
    "With `approve`: your edited text, which becomes the approved revision.",
  ),
  extra: z.int().min(1).nullish().describe("How far to raise the bound that the run has reached."),
  to: Label.nullish().describe("With `escalate`: a person's id or email address."),
  wait: Wait,
});
export type DecideInput = z.infer<typeof DecideInput>;

type Facts = {
  /** With `escalate`: the id of the person that `to` names, or of the next in the chain. */
  to: string | null;
  /** What raised the run's version, to tell the loser of a race. */
  last_change?: Event | undefined;
};

export const decideRun = defineReviewCommand({
  input: DecideInput,
  subject(state, { decision }) {
    if (decision === "approve") return { ...currentRevision(state), onlyByPeople: true };
    const asksForReview = decision === "resume" || decision === "review_again";
    return asksForReview ? currentRevision(state) : { run: state.run, draft: undefined };
  },
  rule(context, input, { to, last_change }: Facts) {
    const edited = input.plan && draftOf(input.plan, [], context.given.keep);
    const allowed = requireAllowed(context, input, last_change);
    const { decision } = input;
    if (decision === "approve" && showNewRefusal(context)) return;
    const reason = input.reason || null;
    const comments = (input.comments ?? []).map(({ text, quote }) => ({ text, quote: quote ?? null }));
    const current = context.plan.revisions.at(-1);
    const backToPlan = resumesInPlan(context.state);

    if (edited && current && edited.digest !== current.digest) {
      const draft = { ...edited, attachments: current.attachments };
      context.emit({ type: "plan_submitted", revision: current.revision + 1, draft, rebuttals: [] });
    }
    const sendsBack = decision === "request_changes";
    context.emit({
      type: "decision_made",
      decision: {
        decision,
        revision: context.run.revision,
        reason,
        comments,
        revoked: sendsBack && !!context.run.approval,
      },
      findings: sendsBack ? [{ text: reason ?? "", quote: null }, ...comments].map(blocker) : [],
    });
    if (allowed.raises && allowed.extra) {
      context.follow({
        type: "bound_raised",
        bound: allowed.raises,
        by: input.extra ?? allowed.extra.default,
      });
    }

    if (decision === "approve") {
      const ids = openFindings(context.plan).map(({ id }) => id);
      if (ids.length > 0) context.emit({ type: "findings_waived", ids, reason: reason ?? "" });
      approvePlan(context);
    } else if (decision === "reject") {
      closeTree(context);
      context.follow({ type: "run_ended", status: "failed", reason });
    } else if (decision === "escalate") {
      context.follow({
        type: "run_parked",
        reason: "escalated",
        detail: `${context.given.actor.name}: ${reason}`,
        to,
      });
    } else if (decision === "review_again") {
      requestReview(context, { ...context.refusals, model: null });
    } else if (sendsBack || backToPlan) {
      returnRoot(context, ["validating", "awaiting_review"]);
      context.follow({ type: "plan_sent_back" });
    } else {
      resume(context);
    }
  },
});

function requireAllowed(
  context: DecisionContext,
  input: Omit<DecideInput, "id">,
  last_change?: Event,
): CheckedDecision {
  requirePerson(context);
  const { version, revision } = context.run;
  // A tab left open must not pass judgement on a plan that its reader never saw.
  if (input.version !== version || (input.revision ?? 0) !== revision) {
    const how = last_change ? `: ${last_change.actor.name} ${describeEvent(last_change)}` : "";
    throw new RequestError(
      "stale",
      `The run has moved${how}. It is now at revision ${revision}, ` +
        `version ${version}. Read it again before you decide.`,
    );
  }
  const allowed = checkDecision(context.state, input.decision, context.given);
  if (typeof allowed === "string") refuse(allowed);
  if (allowed.needs_reason && !input.reason) {
    const what =
      input.decision === "approve"
        ? "This approval overrules a refusal or an open finding, so it"
        : "This decision";
    throw badField(["reason"], `${what} needs a reason.`);
  }
  if (input.plan && input.decision !== "approve") {
    throw badField(
      ["plan"],
      "An edited plan goes only with `approve`. Put suggestions in `reason` or `comments`.",
    );
  }
  if (allowed.raises !== "budget" && (input.extra ?? 0) > LIMITS.reviewRounds) {
    throw badField(["extra"], `Grant at most ${LIMITS.reviewRounds} more at a time.`);
  }
  return allowed;
}

/** An approval lifts people's refusals for the whole project, so nobody approves without having been shown them. */
function showNewRefusal(context: ReviewContext): boolean {
  const { person } = context.refusals;
  if (!person || [context.run.id, context.run.refused_in].includes(person.run_id)) return false;
  askPersonAgain(context, person);
  const { name } = person.decision.by;
  context.error = new RequestError(
    "stale",
    `${name} has refused this same text in another run. Read the run again before you decide.`,
  );
  return true;
}

function blocker({ text, quote }: Comment): NewFinding {
  return { severity: "blocker", title: headline(text), detail: text, quote, origin: "person" };
}

function resume(context: ReviewContext): void {
  context.follow({ type: "run_resumed" });
  returnRoot(context, ["awaiting_review"]);
  if (isClarifying(context.run)) askForAnchor(context);
  if (context.run.phase === "review") requestReview(context);
}

export const waiveFinding = defineCommand({
  input: z.strictObject({ id: Id, finding_id: Label, reason: Note }),
  rule(context, { finding_id: id, reason }) {
    requirePerson(context);
    if (hasEnded(context.run)) refuse(endedMessage(context.run));
    requireSigner(context);
    const finding = context.plan.findings.find((candidate) => candidate.id === id);
    if (!finding)
      throw new RequestError("not_found", `This run has no finding ${id}. Use an id from its ledger.`);
    if (finding.status !== "open")
      refuse(`${id} is already ${finding.status}, so there is nothing to waive.`);
    context.emit({ type: "findings_waived", ids: [id], reason });
  },
});
