import { log } from "@/server/log";
import type { Actor } from "@/server/protocol/actor";
import { type Command, decide, type Outcome } from "@/server/protocol/decide";
import { isUuid } from "@/server/protocol/ids";
import { Refusal, type RefusalBody } from "@/server/protocol/refusal";
import type { State } from "@/server/protocol/state";
import type { Circumstances } from "@/server/protocol/turn";
import type { Project } from "@/server/store/access";
import { NewBodies } from "@/server/store/bodies";
import type { Job, NewJob } from "@/server/store/queue";
import { type Attempt, loadReceipt, type Receipt } from "@/server/store/receipts";
import { loadRun, type Stored } from "@/server/store/runs";
import { type App, actorOf, admitToRun, type Ctx } from "./context";
import { record } from "./record";
import { recall, refusalWrites } from "./refusals";
import { takeTurn } from "./take-turns";
import { refuseMissingRun } from "./team/tombstone";

export type Work = {
  /** Work with the same name takes turns; for most, it is the run's id. */
  name: string;
  actor: Actor;
  /** A state that is probably current, to save the read. */
  guess?(): Stored | undefined;
  load(): Promise<Stored>;
  /** Checks the caller's reach and names the project. */
  admit(state: State): string;
  /** Null where there turns out to be nothing to do. */
  command(stored: Stored, bodies: NewBodies, project: Project): Command | null | Promise<Command | null>;
  /** As the reviewer saw them, which a change of settings may have overtaken. */
  conventions?: string;
  attempt?: Attempt | null;
  finished?: Job;
  /** Jobs besides those that the events call for. */
  jobs?(outcome: Outcome): NewJob[];
};

/** The run after a command, with the numbers of what the command made. */
export type Done = Stored & { made: number[] };
/** What a receipt keeps, so that a retry is answered alike. */
type Result = { made: number[]; refusal: RefusalBody | null };

const MOST_TRIES = 100;

/** The one way in: load, decide, commit, tell whoever waits. */
export async function execute(app: App, work: Work): Promise<Done> {
  const { stored, made, refusal } = await takeTurn(work.name, async () => {
    const guessed = work.guess?.();
    // Only a commit proves a guess right. A refusal, or nothing to do, is checked against the database.
    let result = guessed && (await decideAndCommit(app, work, guessed, true).catch(unlessRefusal));
    for (let tries = 0; !result; tries++) {
      if (tries === MOST_TRIES) {
        log.warn({ tries }, "A command lost every race for its run");
        throw new Refusal("unavailable", "The run is too busy. Send the call again.");
      }
      result = await loadAndCommit(app, work);
    }
    return result;
  });
  if (refusal) throw new Refusal(refusal.code, refusal.message, refusal.issues);
  return { ...stored, made };
}

function unlessRefusal(error: unknown): null {
  if (error instanceof Refusal) return null;
  throw error;
}

async function loadAndCommit(app: App, work: Work): Promise<(Result & { stored: Stored }) | null> {
  const before = await work.load();
  // Read after the run: a twin that commits in between is then caught by the commit's guard.
  const receipt = work.attempt && (await loadReceipt(app.db, work.attempt.id));
  if (!work.attempt || !receipt) return decideAndCommit(app, work, before, false);
  work.admit(before.state);
  requireSameRequest(work.attempt, receipt);
  const stored =
    receipt.run_id === before.state.run.id ? before : await requireRun(app, receipt.run_id ?? "");
  // The first call may have gone to a project that the caller has since left.
  work.admit(stored.state);
  return { ...JSON.parse(receipt.result), stored };
}

export function requireSameRequest(attempt: Attempt, receipt: Receipt): void {
  if (attempt.request_hash.equals(receipt.request_hash)) return;
  throw new Refusal(
    "idempotency_conflict",
    "This Idempotency-Key was used for a different call. Use a new key.",
  );
}

export function circumstances(
  app: App,
  actor: Actor,
  stored: Stored,
  project: Project,
  bodies: NewBodies,
): Circumstances {
  return {
    actor,
    at: new Date().toISOString(),
    settings: project.settings,
    reviewers: app.models.reviewers,
    seen_version: app.seen.versionOf(stored),
    recalled: null,
    keep: (value) => bodies.put(value),
  };
}

async function decideAndCommit(app: App, work: Work, before: Stored, guessed: boolean) {
  const project = await app.access.project(work.admit(before.state));
  const bodies = new NewBodies();
  const command = await work.command(before, bodies, project);
  const texts = { app, fresh: bodies, conventions: work.conventions ?? project.settings.conventions };
  const { recalled, absent } = await recall(texts, before.state, command, guessed);
  const outcome: Outcome = command
    ? decide(before.state, command, { ...circumstances(app, work.actor, before, project, bodies), recalled })
    : { events: [], state: before.state, made: [], refusal: null };
  const result: Result = { made: outcome.made, refusal: outcome.refusal?.toJSON() ?? null };
  const { attempt, finished = null } = work;
  if (outcome.events.length === 0 && guessed) return null;
  if (outcome.events.length === 0 && !attempt && !finished) return { ...result, stored: before };

  const receipt = attempt ? { ...attempt, result: JSON.stringify(result) } : null;
  const jobs = work.jobs?.(outcome) ?? [];
  const refusals = await refusalWrites(texts, before.state, outcome.state, absent);
  const stored = await record(app, { before, outcome, project, bodies, jobs, finished, receipt, refusals });
  return stored && { ...result, stored };
}

/** With `ctx`, a caller in a purged run's project is told who purged it, when and why. */
export async function requireRun(app: App, id: string, ctx?: Ctx, traces?: number[]): Promise<Stored> {
  const stored = isUuid(id) && (await loadRun(app.db, id, traces));
  return stored || refuseMissingRun(app, id, ctx);
}

/** Work on a run by the server itself or one of its models. */
export function onRun(app: App, id: string, actor: Actor): Omit<Work, "command"> {
  return {
    name: id,
    actor,
    guess: () => app.recentRuns.get(id),
    load: () => requireRun(app, id),
    admit: ({ run }) => run.project_id,
  };
}

/** Work on a run by whoever is calling. */
export function callerOnRun(ctx: Ctx, id: string): Omit<Work, "command"> {
  const admit = ({ run }: State) => {
    admitToRun(ctx, run);
    return run.project_id;
  };
  const load = () => requireRun(ctx.app, id, ctx);
  return { ...onRun(ctx.app, id, actorOf(ctx.caller)), load, admit, attempt: ctx.attempt };
}
