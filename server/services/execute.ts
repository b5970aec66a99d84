import type { Actor } from "@/server/protocol/actor";
import { type Command, decide, type Outcome } from "@/server/protocol/decide";
import { isUuid } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import type { Run } from "@/server/protocol/run/state";
import type { Project } from "@/server/store/access";
import { NewBodies } from "@/server/store/bodies";
import { commit } from "@/server/store/commit";
import type { Job, NewJob } from "@/server/store/queue";
import { type Attempt, loadReceipt, type Receipt } from "@/server/store/receipts";
import { loadRun, type Stored } from "@/server/store/runs";
import { alarmJobs } from "./alarms/alarm-jobs";
import { type App, actorOf, admitToRun, type Ctx, notFound } from "./context";
import { auditOf, itemChanges, jobsAfter } from "./follow-ups";
import { takeTurn } from "./take-turns";

export type Work = {
  /** Work with the same name takes turns; for most, it is the run's id. */
  name: string;
  actor: Actor;
  /** A state that is probably current, to save the read. */
  guess?(): Stored | undefined;
  load(): Promise<Stored>;
  /** Checks the caller's reach and names the project. */
  admit(run: Run): string;
  /** Null where there turns out to be nothing to do. */
  command(stored: Stored, bodies: NewBodies, project: Project): Command | null | Promise<Command | null>;
  attempt?: Attempt | null;
  finished?: Job;
  /** Jobs besides those that the events call for. */
  jobs?(outcome: Outcome): NewJob[];
};

const MOST_TRIES = 100;

/** The one way in: load, decide, commit, tell whoever waits. */
export function execute(app: App, work: Work): Promise<Stored> {
  return takeTurn(work.name, async () => {
    const guessed = work.guess?.();
    // Only a commit proves a guess right. A refusal, or nothing to do, is checked against the database.
    let stored = guessed && (await decideAndCommit(app, work, guessed, true).catch(unlessRefusal));
    for (let tries = 0; !stored; tries++) {
      if (tries === MOST_TRIES) throw new Refusal("unavailable", "The run is too busy. Send the call again.");
      stored = await loadAndCommit(app, work);
    }
    return stored;
  });
}

function unlessRefusal(error: unknown): null {
  if (error instanceof Refusal) return null;
  throw error;
}

async function loadAndCommit(app: App, work: Work): Promise<Stored | null> {
  const before = await work.load();
  // Read after the run: a twin that commits in between is then caught by the commit's guard.
  const receipt = work.attempt && (await loadReceipt(app.db, work.attempt.id));
  if (!work.attempt || !receipt) return decideAndCommit(app, work, before, false);
  work.admit(before.state.run);
  requireSameRequest(work.attempt, receipt);
  return receipt.run_id === before.state.run.id ? before : requireRun(app, receipt.run_id ?? "");
}

export function requireSameRequest(attempt: Attempt, receipt: Receipt): void {
  if (attempt.request_hash.equals(receipt.request_hash)) return;
  throw new Refusal(
    "idempotency_conflict",
    "This Idempotency-Key was used for a different call. Use a new key.",
  );
}

async function decideAndCommit(
  app: App,
  work: Work,
  before: Stored,
  guessed: boolean,
): Promise<Stored | null> {
  const project = await app.access.project(work.admit(before.state.run));
  const newBodies = new NewBodies();
  const command = await work.command(before, newBodies, project);
  const outcome = command
    ? decide(before.state, command, {
        actor: work.actor,
        at: new Date().toISOString(),
        settings: project.settings,
        reviewers: app.models.reviewers,
        seen_version: app.seen.versionOf(before),
      })
    : { events: [], state: before.state };
  const { events, state } = outcome;
  const { attempt, finished = null } = work;
  if (events.length === 0 && guessed) return null;
  if (events.length === 0 && !attempt && !finished) return before;

  const { id: run_id, project_id, sequence } = state.run;
  const bodies =
    events.length === 0 ? [] : [...newBodies.contents].filter(([ref]) => !app.bodies.isStored(run_id, ref));
  const items = itemChanges(before.state, outcome, project);
  const jobs = [
    ...jobsAfter(outcome),
    ...alarmJobs(outcome.state.run, items.opened),
    ...(work.jobs?.(outcome) ?? []),
  ];
  const audit = auditOf(outcome);
  const receipt = attempt ? { ...attempt, result: "null" } : null;

  let stored: Stored | null = null;
  app.slots.claim(jobs);
  try {
    stored = await commit(app.db, {
      before,
      after: state,
      events,
      bodies,
      items,
      jobs,
      audit,
      finished,
      receipt,
    });
    if (!stored) return null;
    for (const [ref, content] of bodies) app.bodies.remember(run_id, ref, content);
    app.recentRuns.set(run_id, stored);
    const inbox = items.opened.length > 0 || items.closed !== null;
    if (events.length > 0) app.changes.publish({ run_id, project_id, sequence, inbox, traces: null });
    return stored;
  } finally {
    app.slots.settle(jobs, stored !== null);
  }
}

export async function requireRun(app: App, id: string): Promise<Stored> {
  const stored = isUuid(id) && (await loadRun(app.db, id));
  if (!stored) throw notFound("run");
  return stored;
}

/** Work on a run by the server itself or one of its models. */
export function onRun(app: App, id: string, actor: Actor): Omit<Work, "command"> {
  return {
    name: id,
    actor,
    guess: () => app.recentRuns.get(id),
    load: () => requireRun(app, id),
    admit: (run) => run.project_id,
  };
}

/** Work on a run by whoever is calling. */
export function callerOnRun(ctx: Ctx, id: string): Omit<Work, "command"> {
  const admit = (run: Run) => {
    admitToRun(ctx, run);
    return run.project_id;
  };
  return { ...onRun(ctx.app, id, actorOf(ctx.caller)), admit, attempt: ctx.attempt };
}
