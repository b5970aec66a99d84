import type { z } from "zod";
import type { App } from "@/server/engine/app";
import { actorOf, type Ctx } from "@/server/engine/calls/caller";
import { circumstances } from "@/server/engine/execute";
import { NewBodies } from "@/server/engine/store/bodies";
import { replayRun } from "@/server/engine/store/read-rows";
import type { StoredRun } from "@/server/engine/store/runs";
import { type Command, decide } from "@/server/protocol/command";
import { traceId } from "@/server/protocol/ids";
import { RequestError } from "@/server/protocol/request-error";
import { changedIn } from "@/server/protocol/state";
import { type PreviewRewindInput, rewind } from "@/server/protocol/trace/rewind";
import { parentOf, type Trace, traceAt } from "@/server/protocol/trace/state";
import { commandTrace, includeBatchesOf } from "./command-trace";
import { include, openTrace } from "./open-trace";
import { descendants } from "./queries";
import type { RewindPreview } from "./wire";

const MOST_PREVIEWED = 50;

/** The past never changes, so it is replayed before taking the run's lock, and holds nobody up. */
async function prepareRewind(app: App, runId: string, sequence: number, reason: string) {
  const { traces: past } = await replayRun(app.db, runId, sequence);
  return async (trace: Trace, stored: StoredRun): Promise<Command> => {
    include(stored, await descendants(app.db, runId, trace, "all"));
    const parent = parentOf(trace);
    if (parent !== null) await includeBatchesOf(app, stored, traceAt(stored.state, parent));
    return rewind.with({ sequence, reason }, { trace: trace.number, past });
  };
}

export async function rewindTrace(ctx: Ctx, input: z.infer<typeof rewind.input>) {
  const { state } = await openTrace(ctx, input.id);
  const command = await prepareRewind(ctx.app, state.run.id, input.sequence, input.reason);
  return commandTrace(ctx, input, { command });
}

/** Decides the rewind by the same rule, and commits nothing. */
export async function previewRewind(ctx: Ctx, input: PreviewRewindInput): Promise<RewindPreview> {
  const { app } = ctx;
  const { stored, state, trace } = await openTrace(ctx, input.id);
  const commandFor = await prepareRewind(app, state.run.id, input.sequence, "");
  const command = await commandFor(trace, stored);
  const project = await app.access.project(state.run.project_id);
  try {
    const result = decide(
      state,
      command,
      circumstances(app, actorOf(ctx.caller), stored, project, new NewBodies()),
    );
    const changes = changedIn(state.traces, result.state.traces)
      .filter(({ number }) => !trace.path.includes(number))
      .sort(
        (left, right) =>
          Number(right.status === "abandoned") - Number(left.status === "abandoned") ||
          left.number - right.number,
      )
      .map(({ number, title, status }) => {
        return { id: traceId(state.run.id, number), title, from: traceAt(state, number).status, to: status };
      });
    const abandoned = changes.filter(({ to }) => to === "abandoned").length;
    return {
      refusal: null,
      abandoned,
      restored: changes.length - abandoned,
      changes: changes.slice(0, MOST_PREVIEWED),
    };
  } catch (error) {
    if (error instanceof RequestError)
      return { refusal: error.message, abandoned: 0, restored: 0, changes: [] };
    throw error;
  }
}
