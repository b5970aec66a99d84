import type { Event } from "@/server/protocol/events";
import { ROOT } from "@/server/protocol/ids";
import { badField } from "@/server/protocol/refusal";
import { isMove } from "@/server/protocol/run/evolve-run";
import type { Run } from "@/server/protocol/run/state";
import { traceAt } from "@/server/protocol/trace/state";
import type {
  AnswerInput,
  AskInput,
  ConfirmAnchorInput,
  DecideInput,
  EscalateInput,
  ProposeAnchorInput,
  SubmitPlanInput,
  WaiveInput,
} from "@/server/protocol/wire/run-inputs";
import type { App, Ctx, Person } from "@/server/services/context";
import { callerOnRun, execute, type Work } from "@/server/services/execute";
import { document } from "@/server/services/size";
import { includeLiveBelow } from "@/server/services/traces/move-trace";
import { escalationChain, type Project } from "@/server/store/access";
import { loadEvents } from "@/server/store/events";
import { draftOf, submissionOf } from "./draft";
import { answerWithRun, type Patience } from "./view-run";

async function move(ctx: Ctx, { id, ...patience }: { id: string } & Patience, command: Work["command"]) {
  return answerWithRun(ctx, await execute(ctx.app, { ...callerOnRun(ctx, id), command }), patience);
}

export function submitPlan(ctx: Ctx, input: SubmitPlanInput) {
  return move(ctx, input, (_, bodies) => ({ type: "submit_plan", ...submissionOf(input, bodies) }));
}

export function escalateRun(ctx: Ctx, input: EscalateInput) {
  return move(ctx, input, () => ({ type: "dispute", reason: input.reason }));
}

export function waiveFinding(ctx: Ctx, input: WaiveInput) {
  return move(ctx, input, () => ({ type: "waive_finding", id: input.finding_id, reason: input.reason }));
}

export function askQuestions(ctx: Ctx, input: AskInput) {
  return move(ctx, input, () => ({ type: "ask_questions", questions: input.questions }));
}

export function answerQuestions(ctx: Ctx, input: AnswerInput) {
  return move(ctx, input, () => ({ type: "answer_questions", round: input.round, answers: input.answers }));
}

export function proposeAnchor(ctx: Ctx, input: ProposeAnchorInput) {
  return move(ctx, input, (_, bodies) => ({
    type: "propose_anchor",
    anchor: input.anchor && bodies.put(document(input.anchor, "The anchor", ["anchor"])),
  }));
}

export function confirmAnchor(ctx: Ctx, input: ConfirmAnchorInput) {
  return move(ctx, input, (_, bodies) => ({
    type: "confirm_anchor",
    anchor: bodies.put(document(input.anchor, "The anchor", ["anchor"])),
  }));
}

export async function decideRun(ctx: Ctx<Person>, input: DecideInput) {
  const work = callerOnRun(ctx, input.id);
  const command: Work["command"] = async ({ state: { run } }, bodies, project) => ({
    type: "decide_run",
    decision: input.decision,
    revision: input.revision ?? 0,
    version: input.version,
    reason: input.reason || null,
    comments: (input.comments ?? []).map(({ text, quote }) => ({ text, quote: quote ?? null })),
    edited: input.plan ? draftOf(input.plan, [], bodies) : null,
    extra: input.extra ?? null,
    to: input.decision === "escalate" ? escalationTarget(project, ctx.caller, input.to) : null,
    last_move: input.version === run.version ? undefined : await lastMove(ctx.app, run),
  });
  // A rejection closes whatever is open in the tree, which a remembered run does not hold.
  const loadWithTree = async () => {
    const stored = await work.load();
    work.admit(stored.state);
    await includeLiveBelow(ctx.app, stored, traceAt(stored.state, ROOT));
    return stored;
  };
  const loading = input.decision === "reject" ? { guess: undefined, load: loadWithTree } : {};
  return answerWithRun(ctx, await execute(ctx.app, { ...work, ...loading, command }), input);
}

const RECENT_EVENTS = 200;

async function lastMove(app: App, { id, sequence }: Run): Promise<Event | undefined> {
  const after = Math.max(sequence - RECENT_EVENTS, 0);
  return (await loadEvents(app.db, id, after, sequence - after)).map(({ event }) => event).findLast(isMove);
}

/** The person named, else the one after the caller in the chain, else its first. */
function escalationTarget(project: Project, caller: Person, named: string | null | undefined): string | null {
  if (named) {
    const member = project.members.find(({ id, email }) => id === named || email === named.toLowerCase());
    if (member && member.role !== "viewer") return member.id;
    throw badField(["to"], "Name a reviewer or an admin of this project, by id or email address.");
  }
  const chain = escalationChain(project);
  return (chain[chain.findIndex(({ id }) => id === caller.id) + 1] ?? chain[0])?.id ?? null;
}
