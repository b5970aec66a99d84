import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { Id, Wait } from "@/server/protocol/fields";
import { forbid, refuse } from "@/server/protocol/request-error";
import { requireSigner } from "@/server/protocol/run/own-work";
import { withinDocumentLimit } from "@/server/protocol/size";
import { stoppedByBound } from "./bounds";
import { accepts, allowedReviews, EFFECTS, isPersonsToReview } from "./decisions";
import { keepBrief } from "./delegate";
import { requireAttempt, requireBuilding } from "./guards";
import type { OnTrace } from "./inputs";
import { Ruling } from "./objects";
import type { Brief, Replan } from "./records";
import { isOpen, parentOf, type Trace, traceAt } from "./state";

export const reviewReport = defineCommand({
  input: Ruling.safeExtend({
    id: Id.describe("The parent's id."),
    child_trace_id: Id,
    attempt: z.int().describe("The child's attempt."),
    wait: Wait,
  }),
  rule: (
    context,
    { attempt, decision, reason, approved_next_task, retry_from },
    { trace, child }: OnTrace & { child: number },
  ) => applyRuling(context, trace, child, attempt, { decision, reason, approved_next_task, retry_from }),
});

export function applyRuling(
  context: DecisionContext,
  trace: number,
  number: number,
  attempt: number,
  ruling: Ruling,
): void {
  withinDocumentLimit(ruling, "The review", ["approved_next_task"]);
  requireBuilding(context);
  const [parent, child] = [traceAt(context.state, trace), traceAt(context.state, number)];
  if (parentOf(child) !== trace)
    forbid("Only the direct parent, or a person, reviews a report. Send this to the parent's trace.");
  if (child.status !== "awaiting_review") refuse(whyNothingToReview(child));
  requireAttempt(child, attempt);

  const { decision, approved_next_task: task } = ruling;
  if (context.given.actor.kind !== "person" && isPersonsToReview(child))
    refuse("In this project a person reviews this report. Wait for their decision.");
  if (accepts(decision)) requireSigner(context);
  const allowed = allowedReviews(child);
  if (!allowed.includes(decision)) {
    const why =
      child.sub_agent && decision !== "ASCEND"
        ? "is not for a sub-agent"
        : `needs ${EFFECTS[decision].needs}, which this report lacks`;
    refuse(`${decision} ${why}. Choose from ${allowed.join(", ")}.`);
  }
  const next_brief = task && keepBrief(context, parent, task, ["approved_next_task"]);
  if (stoppedByBound(context, EFFECTS[decision].bound, parent, child)) return;

  emitReview(context, number, ruling, next_brief);
  releaseReplans(context, trace);
}

export function emitReview(
  context: DecisionContext,
  trace: number,
  ruling: Ruling,
  next_brief: Brief | null,
): void {
  const review = {
    decision: ruling.decision,
    retry_from: ruling.retry_from,
    body: context.given.keep(ruling),
  };
  context.emit({ type: "report_reviewed", trace, review, next_brief });
}

function whyNothingToReview({ status, reviews }: Trace): string {
  if (status === "running")
    return "The child has not reported on this attempt. Wait for its report, or stop it.";
  if (status === "validating")
    return "The child's report is still being validated. Wait until it is in `pending_reviews`.";
  const last = reviews.at(-1);
  const by = last && status !== "abandoned" ? `: ${last.by.name} decided ${last.decision}` : "";
  return `The child is ${status}${by}. A report is reviewed once; read the parent for what to do next.`;
}

/** The replans that must still wait, because a child of their batch is open. */
export function stillWaiting<Item extends Pick<Replan, "received_at_sequence">>(
  replans: Item[],
  openBatches: (number | null)[],
): Item[] {
  return replans.filter(({ received_at_sequence: batch }) => batch !== null && openBatches.includes(batch));
}

/** Turns each finished batch's replans into one next action. The state holds an open child of each batch that has one. */
export function releaseReplans(context: DecisionContext, parent: number): void {
  const pending = traceAt(context.state, parent).replans.filter(({ ready }) => !ready);
  if (pending.length === 0) return;
  const open = [...context.state.traces.values()].filter(
    (other) => parentOf(other) === parent && isOpen(other),
  );
  const waiting = stillWaiting(
    pending,
    open.map(({ batch }) => batch),
  );
  const finished = pending.flatMap((replan) =>
    waiting.includes(replan) ? [] : (replan.received_at_sequence ?? []),
  );
  for (const batch of new Set(finished)) context.follow({ type: "replans_ready", trace: parent, batch });
}
