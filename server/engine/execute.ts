import { log } from "@/server/log";
import type { Actor } from "@/server/protocol/actor";
import { type Command, type CommandResult, decide } from "@/server/protocol/command";
import type { Circumstances } from "@/server/protocol/decision-context";
import { RequestError, type RequestErrorBody } from "@/server/protocol/request-error";
import type { State } from "@/server/protocol/state";
import type { App } from "./app";
import { actorOf, authorizeRun, type Ctx } from "./calls/caller";
import type { Job, NewJob } from "./jobs/queue";
import { withLock } from "./lock";
import { requireRun } from "./open-run";
import { record } from "./record";
import { recall, refusalWrites } from "./refusals";
import type { Project } from "./store/access";
import { NewBodies } from "./store/bodies";
import type { StoredRun } from "./store/runs";
import { type Idempotency, loadSavedAnswer, requireSameRequest } from "./store/saved-answers";

export type CommandRequest = {
  /** Commands under the same lock run one at a time. For most, it is the run's id. */
  lock: string;
  actor: Actor;
  /** A state that is probably current, to save the read. */
  guess?(): StoredRun | undefined;
  load(): Promise<StoredRun>;
  /** Throws unless the caller may do this. Returns the project's id. */
  authorize(state: State): string;
  /** Null where there turns out to be nothing to do. */
  command(stored: StoredRun, bodies: NewBodies, project: Project): Command | null | Promise<Command | null>;
  /** The conventions that the reviewer saw. The project's may have changed since. */
  conventions?: string;
  idempotency?: Idempotency | null;
  /** The job that this commit ends. */
  finished?: Job;
  /** Jobs besides those that the events call for. */
  jobs?(result: CommandResult): NewJob[];
};

/** The run after a command, with the numbers of what the command made. */
export type Executed = StoredRun & { made: number[] };
/** What a saved answer keeps, so that a retry is answered alike. */
type SavedResult = { made: number[]; refusal: RequestErrorBody | null };
type Committed = SavedResult & { stored: StoredRun };

const MOST_TRIES = 100;

/** The one way in: load, decide, commit, tell whoever waits. */
export async function execute(app: App, request: CommandRequest): Promise<Executed> {
  const { stored, made, refusal } = await withLock(request.lock, async () => {
    const guessed = request.guess?.();
    // Only a commit proves a guess right. An error, or nothing to do, is checked against the database.
    let result = guessed && (await decideAndCommit(app, request, guessed, true).catch(unlessRequestError));
    for (let tries = 0; !result; tries++) {
      if (tries === MOST_TRIES) {
        log.warn({ tries }, "A command lost every race for its run");
        throw new RequestError("unavailable", "The run is too busy. Send the call again.");
      }
      result = await loadAndCommit(app, request);
    }
    return result;
  });
  if (refusal) throw new RequestError(refusal.code, refusal.message, refusal.issues);
  return { ...stored, made };
}

function unlessRequestError(error: unknown): null {
  if (error instanceof RequestError) return null;
  throw error;
}

async function loadAndCommit(app: App, request: CommandRequest): Promise<Committed | null> {
  const before = await request.load();
  // Read after the run: a second copy of this call that commits in between is then caught by the commit's guard.
  const savedAnswer = request.idempotency && (await loadSavedAnswer(app.db, request.idempotency.id));
  if (!request.idempotency || !savedAnswer) return decideAndCommit(app, request, before, false);
  request.authorize(before.state);
  requireSameRequest(request.idempotency, savedAnswer);
  const stored =
    savedAnswer.run_id === before.state.run.id ? before : await requireRun(app, savedAnswer.run_id ?? "");
  // The first call may have gone to a project that the caller has since left.
  request.authorize(stored.state);
  return { ...JSON.parse(savedAnswer.result), stored };
}

export function circumstances(
  app: App,
  actor: Actor,
  stored: StoredRun,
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
    keep: bodies.put,
  };
}

async function decideAndCommit(app: App, request: CommandRequest, before: StoredRun, guessed: boolean) {
  const project = await app.access.project(request.authorize(before.state));
  const bodies = new NewBodies();
  const command = await request.command(before, bodies, project);
  const texts = { app, fresh: bodies, conventions: request.conventions ?? project.settings.conventions };
  const { recalled, absent } = await recall(texts, before.state, command, guessed);
  const given = { ...circumstances(app, request.actor, before, project, bodies), recalled };
  const decided: CommandResult = command
    ? decide(before.state, command, given)
    : { events: [], state: before.state, made: [], error: null };
  const result: SavedResult = { made: decided.made, refusal: decided.error?.toJSON() ?? null };
  const { idempotency, finished = null } = request;
  if (decided.events.length === 0 && guessed) return null;
  if (decided.events.length === 0 && !idempotency && !finished) return { ...result, stored: before };

  const savedAnswer = idempotency ? { ...idempotency, result: JSON.stringify(result) } : null;
  const jobs = request.jobs?.(decided) ?? [];
  const refusals = await refusalWrites(texts, before.state, decided.state, absent);
  const change = { before, result: decided, project, bodies, jobs, finished, savedAnswer, refusals };
  const stored = await record(app, change);
  return stored && { ...result, stored };
}

/** A command on a run by the server itself or one of its models. */
export function onRun(app: App, id: string, actor: Actor): Omit<CommandRequest, "command"> {
  return {
    lock: id,
    actor,
    guess: () => app.recentRuns.get(id),
    load: () => requireRun(app, id),
    authorize: ({ run }) => run.project_id,
  };
}

/** A command on a run by whoever is calling. */
export function callerOnRun(ctx: Ctx, id: string): Omit<CommandRequest, "command"> {
  const authorize = ({ run }: State) => {
    authorizeRun(ctx, run);
    return run.project_id;
  };
  const load = () => requireRun(ctx.app, id, ctx);
  return { ...onRun(ctx.app, id, actorOf(ctx.caller)), load, authorize, idempotency: ctx.idempotency };
}
