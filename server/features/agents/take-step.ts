import { v7 as uuid } from "uuid";
import { bytes } from "@/server/db/sql";
import type { App } from "@/server/engine/app";
import { execute, onRun } from "@/server/engine/execute";
import {
  callModel,
  outageOfFailing,
  type Postponement,
  postpone,
  type Retry,
  retryHeldWork,
} from "@/server/engine/jobs/outages";
import type { Job } from "@/server/engine/jobs/queue";
import { loadRun } from "@/server/engine/store/runs";
import { builtinKey, KEY_REVOKED, NO_PLANNER } from "@/server/features/runs/builtin-run";
import { listTraces } from "@/server/features/traces/queries";
import type { Planner } from "@/server/models/types";
import { SYSTEM } from "@/server/protocol/actor";
import { sha256 } from "@/server/protocol/digest";
import {
  type AgentStep,
  checkBudget,
  isHeldByPlanner,
  recordAgentOutage,
  recordAgentStep,
  roleInRun,
  roleOnTrace,
} from "@/server/protocol/run/builtin";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import type { AgentRole } from "@/server/protocol/run/records";
import { budgetOf, hasEnded } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { type AgentJob, stepJob } from "./agent-jobs";
import type { AgentBehaviour, Step } from "./behaviour";
import { builder } from "./builder";
import { AgentClient } from "./client";
import { type Lease, releaseLease, saveMemory, takeLease } from "./lease";
import { clarifier, planner } from "./planning";

const ROLES: Record<AgentRole, AgentBehaviour<unknown, unknown>> = { clarifier, planner, builder };
const WOKEN_AT_ONCE = 500;

type Memory = {
  task?: string;
  notes?: unknown;
  /** A model's reply, stored before anything is done about it. */
  pending?: { key: string; move: unknown; cost: AgentStep | null };
  outages?: number;
};
/** How a step leaves things: `again` asks for the next, at once or as `retry` says. */
type StepResult = { memory: Memory; again?: boolean; retry?: Retry };

/** One reply of one model, and what it asks for. Between steps, all that an agent knows is in its lease's row. */
export async function takeStep(app: App, job: Job<AgentJob>, signal: AbortSignal): Promise<void> {
  const { run_id, trace } = job.data;
  if (trace === null) return wakeBuilders(app, job);
  const lease = await takeLease(app.db, job);
  if (!lease) return app.queue.finish(job);

  const stepResult = await runStep(app, lease, trace, JSON.parse(lease.memory), signal);
  if (!stepResult) return;
  const { memory, again = false, retry } = stepResult;
  const next = { ...stepJob(run_id, trace, retry), project_id: job.project_id };
  let queued = false;
  if (again) app.slots.claim([next]);
  try {
    queued = await releaseLease(app.db, lease, memory, next, again);
  } finally {
    app.slots.settle([next], queued);
  }
}

async function wakeBuilders(app: App, job: Job<AgentJob>): Promise<void> {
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

/** Null if another replica took the lease, or the run was purged. This process must then not end the job. */
async function runStep(
  app: App,
  lease: Lease,
  trace: number,
  kept: Memory,
  signal: AbortSignal,
): Promise<StepResult | null> {
  const { run_id, outages } = lease.job.data;
  // Another job has tried since this retry was planned.
  if (outages > 0 && outages !== kept.outages && !kept.pending) return { memory: kept };
  if (kept.pending) await charge(app, run_id, kept.pending);

  const load = async () => (await loadRun(app.db, run_id, [trace]))?.state;
  const state = await load();
  if (!state) return null;
  const { run } = state;
  const { settings } = await app.access.project(run.project_id);
  // An action may go on past its builder's turn: one call delegates, and the next stores a note.
  const name = kept.pending && roleInRun(run) === "builder" ? "builder" : roleOnTrace(state, trace);
  if (!name) return { memory: isOver(state, trace) ? {} : kept };

  const role = ROLES[name];
  const task = taskOf(state, trace, name);
  if (kept.pending && kept.task !== task) return { memory: {}, again: true };
  const memory: Memory = kept.task === task ? kept : { task, notes: role.fresh };
  const hold = async ({ outage, retry }: Postponement): Promise<StepResult> => {
    const command = () => recordAgentOutage.with({ role: name, ...outage });
    await execute(app, { ...onRun(app, run_id, SYSTEM), command });
    return retry ? { memory: { ...memory, outages: retry.data.outages }, again: true, retry } : { memory };
  };
  // A stored action is taken with no model, and may be what keeps failing.
  const failing = outageOfFailing(lease.job);
  if (failing) return hold(postpone(failing, 0));
  const key = await builtinKey(app, run.project_id);
  if (!key) return hold(postpone({ kind: "outage", cause: KEY_REVOKED, tokens: 0 }, memory.outages ?? 0));

  const caller = { ...key, kind: "token", name: `Built-in ${name}`, run_id, trace } as const;
  const step: Step = {
    ...{ app, state, trace, settings, client: new AgentClient(app, caller) },
    async taskState() {
      const now = await load();
      if (!now || isOver(now, trace) || taskOf(now, trace, name) !== task) return "over";
      return !now.run.parked && roleInRun(now.run) === name ? "on" : "held";
    },
  };

  if (!memory.pending) {
    if (await role.isBlocked?.(step)) return { memory };
    if (run.tokens_spent >= budgetOf(run, settings)) {
      await execute(app, { ...onRun(app, run_id, SYSTEM), command: () => checkBudget.with({}) });
      return { memory, again: true };
    }
    const model = app.models.planner;
    const result = await callModel(app, lease.job, {
      project_id: run.project_id,
      outages: memory.outages ?? 0,
      models: model ? [model] : { missing: NO_PLANNER },
      ask: () => role.think(step, memory.notes, model as Planner, signal),
    });
    if ("outage" in result) return hold(result);
    const { action: move, reply: answer } = result.answer;
    const recovered = isHeldByPlanner(run);
    const cost = answer
      ? { role: name, model: answer.model, tokens: totalTokens(answer.tokens), recovered }
      : null;
    Object.assign(memory, { pending: { key: uuid(), move, cost }, outages: 0 });
    if (!(await saveMemory(app.db, lease, memory))) return null;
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
    idempotency: { id, request_hash: id },
    command: () => recordAgentStep.with(cost),
  });
}
