import { describeEvent } from "@/server/protocol/describe-event";
import type { Event } from "@/server/protocol/events";
import { LIMITS } from "@/server/protocol/limits";
import { badField, Refusal } from "@/server/protocol/refusal";
import { headline } from "@/server/protocol/text";
import { closeTree, returnRoot } from "@/server/protocol/trace/stop";
import { refuse, type Turn } from "@/server/protocol/turn";
import { type Offer, offerOf, resumesInPlan } from "./allowed-decisions";
import { askForAnchor } from "./clarify";
import type { Draft, NewFinding } from "./events";
import { endedMessage, requirePerson } from "./guards";
import type { Comment, DecisionKind } from "./records";
import { approvePlan, requestReview } from "./request-review";
import { hasEnded, isClarifying, openFindings } from "./state";

export type DecideRun = {
  decision: DecisionKind;
  revision: number;
  version: number;
  reason: string | null;
  comments: Comment[];
  edited: Draft | null;
  extra: number | null;
  /** With `escalate`: the person's id. */
  to: string | null;
  /** What made the run's version, to tell the loser of a race. */
  last_move?: Event;
};

export function decideRun(turn: Turn, command: DecideRun): void {
  const offer = admit(turn, command);
  const { decision, reason, comments, edited, to } = command;
  const current = turn.plan.revisions.at(-1);
  const backToPlan = resumesInPlan(turn.state);

  if (edited && current && edited.digest !== current.digest) {
    const draft = { ...edited, attachments: current.attachments };
    turn.emit({ type: "plan_submitted", revision: current.revision + 1, draft, rebuttals: [] });
  }
  const sendsBack = decision === "request_changes";
  turn.emit({
    type: "decision_made",
    decision: {
      decision,
      revision: turn.run.revision,
      reason,
      comments,
      revoked: sendsBack && !!turn.run.approval,
    },
    findings: sendsBack ? [{ text: reason ?? "", quote: null }, ...comments].map(blocker) : [],
  });
  if (offer.raises && offer.extra) {
    turn.follow({ type: "bound_raised", bound: offer.raises, by: command.extra ?? offer.extra.default });
  }

  if (decision === "approve") {
    const ids = openFindings(turn.plan).map(({ id }) => id);
    if (ids.length > 0) turn.emit({ type: "findings_waived", ids, reason: reason ?? "" });
    approvePlan(turn);
  } else if (decision === "reject") {
    closeTree(turn);
    turn.follow({ type: "run_ended", status: "failed", reason });
  } else if (decision === "escalate") {
    turn.follow({
      type: "run_parked",
      reason: "escalated",
      detail: `${turn.given.actor.name}: ${reason}`,
      to,
    });
  } else if (decision === "review_again") {
    requestReview(turn, { ...turn.refusals, model: null });
  } else if (sendsBack || backToPlan) {
    returnRoot(turn, ["validating", "awaiting_review"]);
    turn.follow({ type: "plan_sent_back" });
  } else {
    resume(turn);
  }
}

function admit(turn: Turn, command: DecideRun): Offer {
  requirePerson(turn);
  const { version, revision } = turn.run;
  // A tab left open must not pass judgement on a plan that its reader never saw.
  if (command.version !== version || command.revision !== revision) {
    const how = command.last_move
      ? `: ${command.last_move.actor.name} ${describeEvent(command.last_move)}`
      : "";
    throw new Refusal(
      "stale",
      `The run has moved${how}. It is now at revision ${revision}, ` +
        `version ${version}. Read it again before you decide.`,
    );
  }
  const offer = offerOf(turn.state, command.decision, turn.given.settings);
  if (typeof offer === "string") refuse(offer);
  if (offer.needs_reason && !command.reason) {
    const what =
      command.decision === "approve"
        ? "This approval overrules a refusal or an open finding, so it"
        : "This decision";
    throw badField(["reason"], `${what} needs a reason.`);
  }
  if (command.edited && command.decision !== "approve") {
    throw badField(
      ["plan"],
      "An edited plan goes only with `approve`. Put suggestions in `reason` or `comments`.",
    );
  }
  if (offer.raises !== "budget" && (command.extra ?? 0) > LIMITS.reviewRounds) {
    throw badField(["extra"], `Grant at most ${LIMITS.reviewRounds} more at a time.`);
  }
  return offer;
}

function blocker({ text, quote }: Comment): NewFinding {
  return { severity: "blocker", title: headline(text), detail: text, quote, origin: "person" };
}

function resume(turn: Turn): void {
  turn.follow({ type: "run_resumed" });
  returnRoot(turn, ["awaiting_review"]);
  if (isClarifying(turn.run)) askForAnchor(turn);
  if (turn.run.phase === "review") requestReview(turn);
}

export function waiveFinding(turn: Turn, { id, reason }: { id: string; reason: string }): void {
  requirePerson(turn);
  if (hasEnded(turn.run)) refuse(endedMessage(turn.run));
  const finding = turn.plan.findings.find((candidate) => candidate.id === id);
  if (!finding) throw new Refusal("not_found", `This run has no finding ${id}. Use an id from its ledger.`);
  if (finding.status !== "open") refuse(`${id} is already ${finding.status}, so there is nothing to waive.`);
  turn.emit({ type: "findings_waived", ids: [id], reason });
}
