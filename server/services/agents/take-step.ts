import { v7 as uuid } from "uuid";
import { SYSTEM } from "@/server/protocol/actor";
import { sha256 } from "@/server/protocol/digest";
import { type AgentStep, isHeldByPlanner, roleInRun, roleOnTrace } from "@/server/protocol/run/builtin";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import type { AgentRole } from "@/server/protocol/run/records";
import { budgetOf, hasEnded } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import type { App } from "@/server/services/context";
import { execute, onRun } from "@/server/services/execute";
import {
  noAnswer,
  type Outage,
  outageOf,
  outageOfBudget,
  outageOfFailing,
  planRetry,
  type Retry,
  retryHeldWork,
} from "@/server/services/outages";
import { type Desk, leaveDesk, saveMemory, takeDesk } from "@/server/store/agents";
import type { Job } from "@/server/store/queue";
import { loadRun } from "@/server/store/runs";
import { bytes } from "@/server/store/sql";
import { listTraces } from "@/server/store/traces";
import { stepJob } from "./agent-jobs";
import { builder } from "./builder";
import { AgentClient } from "./client";
import { builtinKey, KEY_REVOKED, NO_PLANNER } from "./enlist";
import { clarifier, planner } from "./planning";
import type { Role, Step } from "./role";

const ROLES: Record<AgentRole, Role<unknown, unknown>> = { clarifier, planner, builder };
const WOKEN_AT_ONCE = 500;

type Memory = {
  task?: string;
  notes?: unknown;
  /** A model's reply, stored before anything is done about it. */
  pending?: { key: string; move: unknown; cost: AgentStep | null };
  outages?: number;
};
/** How a step leaves things: `again` asks for the next, at once or as `retry` says. */
type Ending = { memory: Memory; again?: boolean; retry?: Retry };

/** One reply of one model, and what it asks for. Between steps an agent holds nothing but its row. */
export async function takeStep(app: App, job: Job<"agent">, signal: AbortSignal): Promise<void> {
  const { run_id, trace } = job.data;
  if (trace === null) return wakeBuilders(app, job);
  const desk = await takeDesk(app.db, job);
  if (!desk) return app.queue.finish(job);

  const ending = await work(app, desk, trace, JSON.parse(desk.memory), signal);
  if (!ending) return;
  const { memory, again = false, retry } = ending;
  const next = { ...stepJob(run_id, trace, retry), project_id: job.project_id };
  let queued = false;
  if (again) app.slots.claim([next]);
  try {
    queued = await leaveDesk(app.db, desk, memory, next, again);
  } finally {
    app.slots.settle([next], queued);
  }
}

async function wakeBuilders(app: App, job: Job<"agent">): Promise<void> {
  const filter = { id: job.data.run_id, status: "running", limit: WOKEN_AT_ONCE } as const;
  for (let after: number | undefined = -1; after !== undefined; ) {
    const running = await listTraces(app.db, filter, after, null);
    const jobs = running.map(({ number }) => ({ ...stepJob(filter.id, number), project_id: job.project_id }));
    if (jobs.length > 0) await app.queue.add(jobs);
    after = running.at(WOKEN_AT_ONCE)?.number;
  }
  await app.queue.finish(job);
  app.changes.signal("jobs");
}

function taskOf(state: State, trace: number, role: AgentRole): string {
  return `${role} ${ROLES[role].task(state, trace)}`;
}

/** Null where the desk was lost, or the run purged: the job is then no longer this process's to end. */
async function work(
  app: App,
  desk: Desk,
  trace: number,
  kept: Memory,
  signal: AbortSignal,
): Promise<Ending | null> {
  const { run_id, outages } = desk.job.data;
  // Another job has tried since this retry was planned.
  if (outages > 0 && outages !== kept.outages && !kept.pending) return { memory: kept };
  if (kept.pending) await charge(app, run_id, kept.pending);

  const load = async () => (await loadRun(app.db, run_id, [trace]))?.state;
  const state = await load();
  if (!state) return null;
  const { run } = state;
  const { settings } = await app.access.project(run.project_id);
  // A move may go on past its builder's turn: one call delegates, and the next stores a note.
  const name = kept.pending && roleInRun(run) === "builder" ? "builder" : roleOnTrace(state, trace);
  if (!name) return { memory: isOver(state, trace) ? {} : kept };

  const role = ROLES[name];
  const task = taskOf(state, trace, name);
  if (kept.pending && kept.task !== task) return { memory: {}, again: true };
  const memory: Memory = kept.task === task ? kept : { task, notes: role.fresh };
  const failing = outageOfFailing(desk.job);
  if (failing) return recordOutage(app, run_id, name, memory, failing);
  const key = await builtinKey(app, run.project_id);
  if (!key) return recordOutage(app, run_id, name, memory, outageOf(noAnswer(KEY_REVOKED)));

  const caller = { ...key, kind: "token", name: `Built-in ${name}`, run_id, trace } as const;
  const step: Step = {
    ...{ app, state, trace, settings, client: new AgentClient(app, caller) },
    async standing() {
      const now = await load();
      if (!now || isOver(now, trace) || taskOf(now, trace, name) !== task) return "over";
      return !now.run.parked && roleInRun(now.run) === name ? "on" : "held";
    },
  };

  if (!memory.pending) {
    if (await role.isBlocked?.(step)) return { memory };
    if (run.tokens_spent >= budgetOf(run, settings)) {
      await execute(app, { ...onRun(app, run_id, SYSTEM), command: () => ({ type: "check_budget" }) });
      return { memory, again: true };
    }
    const overBudget = await outageOfBudget(app, run.project_id);
    if (overBudget) return recordOutage(app, run_id, name, memory, overBudget);
    const model = app.models.planner;
    const thought = model ? await role.think(step, memory.notes, model, signal) : noAnswer(NO_PLANNER);
    if (thought.kind !== "move") return recordOutage(app, run_id, name, memory, outageOf(thought));

    const { move, answer } = thought;
    const recovered = isHeldByPlanner(run);
    const cost = answer
      ? { role: name, model: answer.model, tokens: totalTokens(answer.tokens), recovered }
      : null;
    Object.assign(memory, { pending: { key: uuid(), move, cost }, outages: 0 });
    if (!(await saveMemory(app.db, desk, memory))) return null;
    await charge(app, run_id, memory.pending);
    if (model && answer && recovered) await retryHeldWork(app, { answered: [model.name] });
  }

  const { pending } = memory;
  const notes = pending && (await role.act(step, memory.notes, pending.move, pending.key));
  const now = await load();
  if (!now) return null;
  if (isOver(now, trace)) return { memory: {} };
  if (notes) return { memory: { task, notes }, again: roleOnTrace(now, trace) !== null };
  // The commit that lets the run go on wakes it.
  return { memory };
}

function isOver({ run, traces }: State, trace: number): boolean {
  return hasEnded(run) || (run.phase === "build" && traces.get(trace)?.status !== "running");
}

/** Counts a reply's tokens towards the run's budget, once. */
async function charge(app: App, runId: string, pending: Memory["pending"]): Promise<void> {
  if (!pending?.cost) return;
  const { key, cost } = pending;
  const id = bytes(sha256(`agent step ${key}`));
  await execute(app, {
    ...onRun(app, runId, { kind: "model", id: null, name: app.models.planner?.name ?? cost.model }),
    attempt: { id, request_hash: id },
    command: () => ({ type: "record_agent_step", ...cost }),
  });
}

async function recordOutage(
  app: App,
  runId: string,
  role: AgentRole,
  memory: Memory,
  outage: Outage,
): Promise<Ending> {
  const { planner } = app.models;
  const retry = planRetry(outage, memory.outages ?? 0, planner ? [planner] : []);
  await execute(app, {
    ...onRun(app, runId, SYSTEM),
    command: () => ({ type: "record_agent_outage", role, ...outage }),
  });
  return retry ? { memory: { ...memory, outages: retry.data.outages }, again: true, retry } : { memory };
}
