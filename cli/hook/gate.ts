import { citedAttachments } from "@/cli/plans/attachments";
import { findRepository } from "@/cli/plans/repository";
import { readThread, restartThread, saveThread, type Thread } from "@/cli/plans/thread";
import { describePlace } from "@/client/evidence/checkout";
import { type Client, hasEnded, outcomeOf, type Run, revisionOf } from "@/client/index";
import { planDigest } from "@/server/protocol/digest";
import type { CreateRunInput } from "@/server/protocol/run/create-run";
import { type Plan, planText } from "@/server/protocol/text";
import type { Answer, Author, LiveTerminal, PresentedPlan } from "./agent";
import { answerFor, NOTHING_TO_ESCALATE, notSubmitted, waitingNotice, withEarlierNotes } from "./answer";
import { escalationIn, rebuttalsIn, withoutEscalation } from "./markers";
import { looksLikeRevision, mayStartNewRun } from "./same-work";
import { stepFor, type WaitStep, waitWhile } from "./wait";

export type Gate = {
  client: Client;
  identity: string;
  /** The newest run of this conversation, as the server has it. */
  earlier: Run | undefined;
  presented: PresentedPlan;
  author: Author;
  cwd: string | undefined;
  /** The scope and the user's words, just before a plan is sent to `earlier` or to a new run. */
  origin?(earlier: Run | undefined): Promise<Partial<CreateRunInput>>;
  attach: boolean;
  auto: boolean;
  deadline: number;
  live?: LiveTerminal;
  onWaiting(run: Run): void;
  /** Not for a wait that the user has just been told of. */
  onPersonNeeded(run: Run): void;
};

/** Long enough for a quick verdict, and short enough to have the run's link if the hook then fails. */
const FIRST_WAIT_SECONDS = 1;

const secondsLeft = ({ deadline }: Gate) => (deadline - Date.now()) / 1000;
const stateOf = (run: Run) => `${run.id}:${run.version}`;

async function isOtherWork({ client, presented }: Gate, run: Run, thread: Thread): Promise<boolean> {
  // After an approval, the server itself starts a new run for new text.
  if (run.status === "completed" || revisionOf(run, presented.text)) return false;
  if (!mayStartNewRun(run, thread.turn, presented.turn)) return false;
  const { plan } = await client.getRevision(run.id, run.revision);
  return !looksLikeRevision(planText(plan), presented.text);
}

/** A model that retypes a person's text loses the white space around it; that is no new plan. */
export function textToSubmit({ text }: PresentedPlan, earlier: Run | undefined): string {
  const approved = earlier?.approved_plan;
  return typeof approved === "string" && planText(approved).trim() === planText(text).trim()
    ? approved
    : text;
}

/** Whether the run keeps all that this text says. A line that escalates is kept as the escalation's reason. */
async function isStored({ client }: Gate, run: Run, plan: string): Promise<boolean> {
  if (revisionOf(run, plan)) return true;
  if (!escalationIn(plan)) return false;
  const words = (text: Plan) => withoutEscalation(planText(text)).replace(/\s+/g, " ").trim();
  // A person's edit may have followed the revision that was escalated.
  const latest = run.revisions.slice(-2).map(({ revision }) => client.getRevision(run.id, revision));
  return (await Promise.all(latest)).some((revision) => words(revision.plan) === words(plan));
}

/** The agent hears of this before any further text of its own is sent. */
const wasTurnedDown = (run: Run) => run.status === "failed" || run.status === "stopped";

async function submit(gate: Gate, external_id: string, plan: string, earlier: Run | undefined): Promise<Run> {
  const { client, presented, cwd } = gate;
  const checkout = cwd && findRepository(cwd);
  const cited = gate.attach && checkout ? await citedAttachments(plan, checkout, presented.path) : undefined;
  const origin = await gate.origin?.(earlier);
  return client.createRun({
    scope: "plan",
    external_id,
    plan,
    planned_in: origin?.checkout ? undefined : await describePlace(checkout),
    ...origin,
    author: gate.author,
    repository: checkout ?? cwd,
    attachments: cited?.attachments,
    wait: Math.max(0, Math.min(FIRST_WAIT_SECONDS, secondsLeft(gate))),
    rebuttals: earlier?.status === "active" ? rebuttalsIn(plan, earlier.findings) : undefined,
  });
}

/** Takes one presented plan to its run, waits, and says what came of it. */
export async function passThroughGate(gate: Gate): Promise<Answer> {
  const { client, identity, presented } = gate;
  let thread = readThread(identity);
  let run = gate.earlier;
  if (run && (await isOtherWork(gate, run, thread))) {
    thread = restartThread(identity);
    run = undefined;
  }

  const plan = textToSubmit(presented, run);
  const digest = planDigest(plan);
  const escalation = escalationIn(plan);
  const unheard = run && thread.told !== stateOf(run) ? run : undefined;
  let stored = run !== undefined && (await isStored(gate, run, plan));
  // The run has changed since this text was last presented: report that, without another review round.
  const hasNews = unheard && thread.digest === digest && (stored || wasTurnedDown(unheard));
  if (!run || !(hasNews || run.status === "parked")) {
    const escalates = escalation && escalation !== thread.escalated;
    if (escalates && run && !hasEnded(run)) {
      run = await client.escalate(run.id, { reason: escalation });
      thread = { ...thread, escalated: escalation };
    } else if (escalates && !stored && run?.status !== "failed") {
      // With that line, a text that was refused in another run would pass for a new one, and go to a model.
      return NOTHING_TO_ESCALATE;
    } else {
      run = await submit(gate, thread.external_id, plan, run);
      stored = true;
    }
  }
  thread = { ...thread, digest, turn: presented.turn };

  let step: WaitStep | undefined;
  function goesOn(pending: Run): boolean {
    gate.onWaiting(pending);
    if (pending.waiting_on !== "person" || step) return true;
    const canAnnounce = presented.attended && secondsLeft(gate) > 0;
    step = canAnnounce ? stepFor(pending, thread, gate.auto) : "wait";
    if (!canAnnounce || step === "announce") gate.onPersonNeeded(pending);
    if (step === "announce" && gate.live) {
      gate.live.show(waitingNotice(pending, gate.auto, gate.live.stopKey).headline);
      step = "wait";
    }
    if (canAnnounce && step === "wait")
      saveThread(identity, { ...thread, notice: { run: pending.id, waited: digest } });
    return step === "wait";
  }

  async function waitFor(pending: Run): Promise<Run> {
    step = undefined;
    if (outcomeOf(pending) !== "waiting") return pending;
    // The agent may kill a hook that waits.
    saveThread(identity, thread);
    return waitWhile<Run>(client.waitForRun, pending, secondsLeft(gate), goesOn);
  }

  run = await waitFor(run);
  // A decision on an earlier text settles nothing about this one, which exists only in the agent's file.
  const decided = run;
  if (!stored && run.status !== "parked" && !wasTurnedDown(run)) {
    run = await waitFor(await submit(gate, thread.external_id, plan, run));
    stored = true;
  }

  let answer: Answer;
  if (step === "announce") {
    answer = waitingNotice(run, gate.auto);
    saveThread(identity, { ...thread, notice: { run: run.id } });
  } else {
    answer =
      stored || wasTurnedDown(run)
        ? answerFor(await client.resultFor(run, plan), thread.told === stateOf(run))
        : notSubmitted(run);
    saveThread(identity, { ...thread, notice: undefined, told: stateOf(run) });
  }
  const left = [decided, unheard].find((earlier) => earlier && earlier.id !== run.id);
  return left ? withEarlierNotes(answer, left) : answer;
}
