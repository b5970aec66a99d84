import type { App } from "@/server/engine/app";
import type { Ctx, Person } from "@/server/engine/calls/caller";
import { type CommandRequest, callerOnRun, execute } from "@/server/engine/execute";
import { escalationChain, type Project, requireDecider } from "@/server/engine/store/access";
import { loadEvents } from "@/server/engine/store/events";
import { includeLiveBelow } from "@/server/features/traces/command-trace";
import type { Command } from "@/server/protocol/command";
import { type Event, startsVersion } from "@/server/protocol/events";
import { ROOT } from "@/server/protocol/ids";
import { type DecideInput, decideRun } from "@/server/protocol/run/decide-run";
import { isBarredOwner } from "@/server/protocol/run/own-work";
import type { Run } from "@/server/protocol/run/state";
import { traceAt } from "@/server/protocol/trace/state";
import { answerWithRun, type WaitOptions } from "./view-run";

/** Decides and commits a caller's command on a run, and answers with the run. */
export async function commandRun(
  ctx: Ctx,
  input: { id: string } & WaitOptions,
  command: Command | CommandRequest["command"],
) {
  const request = {
    ...callerOnRun(ctx, input.id),
    command: typeof command === "function" ? command : () => command,
  };
  return answerWithRun(ctx, await execute(ctx.app, request), input);
}

export async function decideOnRun(ctx: Ctx<Person>, input: DecideInput) {
  const request = callerOnRun(ctx, input.id);
  const command: CommandRequest["command"] = async ({ state: { run } }, _, project) =>
    decideRun.with(input, {
      to: input.decision === "escalate" ? escalationTarget(project, run, ctx.caller, input.to) : null,
      last_change: input.version === run.version ? undefined : await lastChange(ctx.app, run),
    });
  // A rejection closes whatever is open in the tree, which a remembered run does not hold.
  const loadWithTree = async () => {
    const stored = await request.load();
    request.authorize(stored.state);
    await includeLiveBelow(ctx.app, stored, traceAt(stored.state, ROOT));
    return stored;
  };
  const loading = input.decision === "reject" ? { guess: undefined, load: loadWithTree } : {};
  return answerWithRun(ctx, await execute(ctx.app, { ...request, ...loading, command }), input);
}

const RECENT_EVENTS = 200;

async function lastChange(app: App, { id, sequence }: Run): Promise<Event | undefined> {
  const after = Math.max(sequence - RECENT_EVENTS, 0);
  return (await loadEvents(app.db, id, after, sequence - after))
    .map(({ event }) => event)
    .findLast(startsVersion);
}

/** The person named, else the next in the chain who may sign the run. */
function escalationTarget(
  project: Project,
  run: Run,
  caller: Person,
  named: string | null | undefined,
): string | null {
  if (named) return requireDecider(project, named).id;
  const chain = escalationChain(project);
  const later = chain.slice(chain.findIndex(({ id }) => id === caller.id) + 1);
  return [...later, ...chain].find(({ id }) => !isBarredOwner(run, project.settings, id))?.id ?? null;
}
