import type { CommandResult } from "@/server/protocol/command";
import { ROOT } from "@/server/protocol/ids";
import { RequestError } from "@/server/protocol/request-error";
import { changedIn, initialState, type State } from "@/server/protocol/state";
import type { App } from "./app";
import type { Project } from "./store/access";
import { auditOf } from "./store/audit";
import type { NewBodies } from "./store/bodies";
import { type Commit, commit } from "./store/commit";
import { itemChanges } from "./store/inbox-items";
import type { StoredRun } from "./store/runs";

type Decided = Pick<Commit, "before" | "jobs" | "finished" | "savedAnswer" | "refusals"> & {
  result: CommandResult;
  project: Project;
  bodies: NewBodies;
};

/** Commits a decided command with all that follows from it, and makes it known. Null if the run had moved on. */
export async function record(app: App, { result, project, ...decided }: Decided): Promise<StoredRun | null> {
  const { before } = decided;
  const { events, state: after } = result;
  const { id: run_id, project_id, sequence } = after.run;
  const bodies = events.length > 0 ? unstored(decided.bodies, before.state) : [];
  const tokens = after.run.tokens_spent - before.state.run.tokens_spent;
  const spent = tokens > 0 ? { project_id, tokens } : null;
  const items = itemChanges(before.state, result, project);
  const change = { before: before.state, result, openedItems: items.opened };
  const hastened = app.features.flatMap((feature) => feature.queuesToHasten?.(change) ?? []);
  const following = await Promise.all(app.features.map((feature) => feature.jobsAfter?.(change, app) ?? []));
  const jobs = [...following.flat(), ...decided.jobs];

  for (const job of jobs) job.project_id = project_id;

  const audit = auditOf(result);
  let stored: StoredRun | null = null;
  app.slots.claim(jobs);
  try {
    stored = await commit(app.db, { ...decided, after, events, bodies, items, jobs, hastened, spent, audit });
    if (!stored) return null;
    if (spent) app.spending.note(spent);
    for (const [ref, content] of bodies) app.bodies.remember(run_id, ref, content);
    app.recentRuns.set(run_id, { ...stored, state: headOf(after) });
    if (events.length === 0) return stored;

    const inbox = items.opened.length > 0 || items.closed !== null;
    app.changes.publish({ run_id, project_id, sequence, inbox, traces: touchedTraces(before.state, after) });
    for (const queue of hastened) {
      await app.queue.hastenRun(run_id, queue);
      app.changes.signal("jobs");
    }
    return stored;
  } catch (error) {
    // The commit may have landed although its answer was lost.
    if (!(error instanceof RequestError)) app.changes.publishDoubt();
    throw error;
  } finally {
    app.slots.settle(jobs, stored !== null);
  }
}

/** A prompt repeats the revision under review. The state that the commit is guarded by proves that it is stored. */
function unstored({ contents }: NewBodies, { plan }: State): Commit["bodies"] {
  const current = plan.revisions.at(-1);
  const stored = new Set(current && [current, ...current.attachments].map(({ body }) => body));
  return [...contents].filter(([ref]) => !stored.has(ref));
}

/** The state as loading the run alone gives it. */
function headOf({ run, plan, traces }: State): State {
  const root = traces.get(ROOT);
  return { ...initialState(), run, plan, traces: new Map(root ? [[ROOT, root]] : []) };
}

/** A change to the run itself concerns every trace. */
function touchedTraces(before: State, after: State): number[] | null {
  if (before.run.version !== after.run.version || before.run.phase !== after.run.phase) return null;
  return changedIn(before.traces, after.traces).map(({ number }) => number);
}
