import type { Answer, Approval, PresentedPlan } from "@/cli/hook/agent";
import type { Call } from "@/cli/hook/call";
import { Conversation } from "@/cli/hook/conversation";
import { textToSubmit } from "@/cli/hook/gate";
import { HOW_TO_FINISH } from "@/cli/hook/markers";
import { findEarlierRun, reviewPlan } from "@/cli/hook/review-plan";
import { paragraphs } from "@/cli/output/run-text";
import { restartThread } from "@/cli/plans/thread";
import { endTurn } from "@/client/evidence/baseline";
import { type Checkout, describeCheckout } from "@/client/evidence/checkout";
import { hasEnded, type Run, revisionOf } from "@/client/index";
import { isOnThisMachine } from "@/client/signing/allowances";
import { takeBase } from "@/client/signing/start";
import { readTracked, saveTracked } from "@/client/signing/tracked-runs";
import type { CreateRunInput } from "@/server/protocol/run/create-run";
import { messageOf } from "@/server/protocol/text";
import { accept } from "./accept";
import { checkoutOfEvent, planningOf, planPrint, retire, watchFrom } from "./piece";
import { readTranscriptWords, requestOf, sendDirections } from "./words";

/** The run that this plan is a revision of, if any. */
async function runToRevise(call: Call, conversation: Conversation, presented: PresentedPlan) {
  const identity = planningOf(conversation);
  const run = await findEarlierRun(call, identity);
  if (!run?.checkout || (run.phase !== "build" && run.phase !== "done") || run.status === "failed")
    return run;
  if (hasEnded(run)) return undefined;
  if (revisionOf(run, textToSubmit(presented, run))) return run;
  // Planning anew must not give an agent a new base or new attempts. Only the user's speaking does.
  const { work } = conversation.state;
  if (work?.run === run.id && conversation.words().length === work.heard) return run;
  // Work that is under way goes on until the user accepts the new plan.
  if (work?.run !== run.id) await retire(call, run.id, "Its plan was replaced before the user accepted it.");
  restartThread(identity);
  return undefined;
}

/** Reviews a plan against the user's words and, if it is approved, takes the base of its work. */
export async function reviewPlanForWork(call: Call, presented: PresentedPlan): Promise<Answer> {
  const conversation = Conversation.of(call.name, call.event);
  const identity = planningOf(conversation);
  call.identity = identity;
  // A Yes to this plan must not start the work of the one before.
  conversation.save({ offer: undefined, cleared: undefined });
  readTranscriptWords(call, conversation);
  const found = await checkoutOfEvent(call).catch(messageOf);
  const checkout = typeof found === "string" ? undefined : found;
  const { work, turn, watch } = conversation.state;
  if (checkout && !work && !turn && watch?.after !== "plan")
    conversation.save({ watch: await watchFrom(checkout, "plan") });

  async function origin(earlier: Run | undefined): Promise<Partial<CreateRunInput>> {
    // The user's words may hold code, so they go to another machine only where the code may.
    if (!checkout && !isOnThisMachine(call.client.connection())) return {};
    const { request, asked } = requestOf(conversation);
    if (earlier && !hasEnded(earlier))
      await sendDirections(call, conversation, earlier, conversation.state.asked ?? asked);
    else conversation.save({ asked });
    const observed = checkout && { scope: "full" as const, checkout: await describeCheckout(checkout) };
    return { request: request || undefined, ...observed };
  }

  const earlier = await runToRevise(call, conversation, presented);
  const spoken = { ...presented, turn: String(conversation.words().length) };
  const answer = await reviewPlan(call, spoken, { identity, earlier, origin });
  if (answer.kind !== "approved") return answer;
  if (checkout) return offer(call, conversation, checkout, answer);
  conversation.save({ since: conversation.words().length });
  return { ...answer, headline: `${answer.headline}\nThe work will not be checked or signed. ${found}` };
}

async function offer(
  call: Call,
  conversation: Conversation,
  checkout: Checkout,
  approval: Approval,
): Promise<Answer> {
  const { run: id } = approval;
  const { root } = checkout;
  const { work, turn, asked = 0 } = conversation.state;
  const known = readTracked(checkout, id);
  // What the agent has changed already, in this run or in this turn, stays its work.
  const begun = known?.started ? known : turn?.root === root ? turn : undefined;
  const base = begun
    ? { checks: begun.checks, inherits: begun.inherits, baseline: await endTurn(checkout, begun.baseline) }
    : await takeBase(call.client, checkout);
  const plan = planPrint(approval.plan);
  saveTracked(checkout, { ...known, ...base, id, offered: { conversation: conversation.name, plan } });

  conversation.save({ offer: { run: id, root, asked, heard: asked, plan } });
  if (work?.run === id) conversation.saveWork({ unaccepted: true });
  // With nobody at a terminal, no dialog will follow.
  if (call.auto && !call.presented?.attended) await accept(call, conversation);
  return { ...approval, message: paragraphs(approval.message, call.agent.hearsApproval && HOW_TO_FINISH) };
}
