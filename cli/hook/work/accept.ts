import type { WorkAnswer } from "@/cli/hook/agent";
import { notesAfterApproval } from "@/cli/hook/answer";
import type { Call } from "@/cli/hook/call";
import { Conversation } from "@/cli/hook/conversation";
import { HOW_TO_FINISH } from "@/cli/hook/markers";
import type { Dialog } from "@/cli/hook/moments/moment";
import { findEarlierRun } from "@/cli/hook/review-plan";
import { paragraphs } from "@/cli/output/run-text";
import { beginTurn } from "@/client/evidence/baseline";
import { takesEvidence } from "@/client/signing/collect";
import { markStarted, sendBase } from "@/client/signing/start";
import { saveTracked, trackedRuns } from "@/client/signing/tracked-runs";
import { readWork, tellAtStart } from "./close";
import { startedLine } from "./notices";
import { checkoutOfEvent, openPiece, planningOf, planPrint, retire, standingOf } from "./piece";
import { sendDirections } from "./words";

/** Starts the work on the offered plan. `late`: the agent has been at it for a while. */
export async function accept(
  call: Call,
  conversation: Conversation,
  late = false,
): Promise<WorkAnswer | undefined> {
  const { offer, work: replaced } = conversation.state;
  if (!offer) return;
  const { plan: _, ...piece } = offer;
  const [checkout, offered] = await openPiece(call, conversation, piece);
  if (!offered) throw new Error("This machine has lost the base of the run.");
  const baseline = late ? offered.baseline : await beginTurn(checkout, offered.baseline);
  const isSame = replaced?.run === piece.run;
  const heard = conversation.words().length;
  // A turn with no plan can be followed by one. Unless the user has spoken, that is the same work.
  const isContinued = replaced && !isSame && replaced.heard === heard;
  const carried = isContinued
    ? (await readWork(call, conversation, replaced)).attempts_spent
    : offered.carried;
  // Noted here first: if the server is down now, it is told at the turn's end.
  const tracked = markStarted(
    checkout,
    saveTracked(checkout, { ...offered, baseline, carried, offered: undefined }),
  );
  const work = { ...piece, ...(isSame && replaced), heard, spoken_at: undefined, unaccepted: undefined };
  // Where it is late, the hooks of this work's own sub-agents may be running.
  if (!isSame && !late) conversation.subAgents.clear();
  conversation.save({ work, signed: undefined, offer: undefined, watch: undefined, turn: undefined });

  // A person may have decided while the dialog was open.
  const found = await readWork(call, conversation, piece);
  if (!takesEvidence(found)) return tellAtStart(call, conversation, checkout, found);
  const view = await sendBase(call.client, checkout, tracked);
  conversation.saveWork({ told: standingOf(view) });
  await sendDirections(call, conversation, view.run, piece.asked);
  if (replaced && !isSame)
    await retire(call, replaced.run, "The user accepted a new plan, which takes over its work.");
  const { hearsApproval, takesNotesLater } = call.agent;
  return {
    line: startedLine(view),
    context: paragraphs(takesNotesLater && notesAfterApproval(view.run), !hearsApproval && HOW_TO_FINISH),
  };
}

export async function acceptAtDialog(call: Call, conversation: Conversation, { plan, later }: Dialog) {
  const { offer } = conversation.state;
  // An agent that was told to wait must not be sent back for changing nothing.
  if (offer && later) conversation.save({ offer: { ...offer, nudged: true } });
  if (offer && plan && planPrint(plan) !== offer.plan)
    conversation.log({ kind: "words", text: `(The user edited the plan before accepting it.)\n${plan}` });
  if (offer || !call.agent.takesNotesLater) return accept(call, conversation);
  const run = await findEarlierRun(call, planningOf(conversation));
  return { context: run && notesAfterApproval(run) };
}

async function offersHere(call: Call) {
  const checkout = await checkoutOfEvent(call);
  const offers = typeof checkout === "string" ? [] : trackedRuns(checkout);
  return offers.flatMap(({ id, offered }) =>
    offered?.conversation.startsWith(call.name) &&
    new Conversation(offered.conversation).state.offer?.run === id
      ? offered
      : [],
  );
}

export async function remindAfterNewContext(call: Call, conversation: Conversation, cleared: boolean) {
  if (!cleared) return { context: HOW_TO_FINISH };
  if (!call.agent.carriedPlan || (await offersHere(call)).length === 0) return;
  conversation.save({ cleared });
  // No event will tell that the plan was accepted until its work is done.
  const isLastChance = call.agent.hearsApproval;
  return isLastChance
    ? { context: `This applies if you are now carrying out an approved plan. ${HOW_TO_FINISH}` }
    : undefined;
}

/** Joins a cleared context to the conversation whose plan it carries, and says whether it did. */
export async function followCarriedPlan(call: Call, conversation: Conversation): Promise<boolean> {
  const plan = conversation.state.cleared ? await call.agent.carriedPlan?.(call.event) : undefined;
  if (plan === undefined) return false;
  const offer =
    plan === null ? undefined : (await offersHere(call)).find((one) => one.plan === planPrint(plan));
  if (offer) conversation.continueAs(offer.conversation);
  else conversation.save({ cleared: undefined });
  return offer !== undefined;
}
