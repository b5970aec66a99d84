import { type Command, decide } from "@/server/protocol/decide";
import { traceId } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import { changedIn } from "@/server/protocol/state";
import { parentOf, type Trace, traceAt } from "@/server/protocol/trace/state";
import type { PreviewRewindInput, RewindInput } from "@/server/protocol/wire/trace-inputs";
import type { RewindPreview } from "@/server/protocol/wire/trace-views";
import { type App, actorOf, type Ctx } from "@/server/services/context";
import { circumstances } from "@/server/services/execute";
import { NewBodies } from "@/server/store/bodies";
import { replayRun } from "@/server/store/replay";
import type { Stored } from "@/server/store/runs";
import { descendants } from "@/server/store/traces";
import { includeBatchesOf, moveTrace } from "./on-trace";
import { include, openTrace } from "./open-trace";

const MOST_PREVIEWED = 50;

type Past = { sequence: number; past: Map<number, Trace> };

/** The past never changes, so it is replayed before taking the run's turn, and holds nobody up. */
async function pastAt(app: App, runId: string, sequence: number): Promise<Past> {
  return { sequence, past: (await replayRun(app.db, runId, sequence)).traces };
}

async function rewindCommand(
  app: App,
  stored: Stored,
  trace: Trace,
  then: Past,
  reason: string,
): Promise<Command> {
  include(stored, await descendants(app.db, stored.state.run.id, trace, "all"));
  const parent = parentOf(trace);
  if (parent !== null) await includeBatchesOf(app, stored, traceAt(stored.state, parent));
  return { type: "rewind", trace: trace.number, reason, ...then };
}

export async function rewindTrace(ctx: Ctx, input: RewindInput) {
  const { state } = await openTrace(ctx, input.id);
  const then = await pastAt(ctx.app, state.run.id, input.sequence);
  return moveTrace(ctx, input, {
    command: (trace, stored) => rewindCommand(ctx.app, stored, trace, then, input.reason),
  });
}

/** Decides the rewind by the same rule, and commits nothing. */
export async function previewRewind(ctx: Ctx, input: PreviewRewindInput): Promise<RewindPreview> {
  const { app } = ctx;
  const { stored, state, trace } = await openTrace(ctx, input.id);
  const command = await rewindCommand(
    app,
    stored,
    trace,
    await pastAt(app, state.run.id, input.sequence),
    "",
  );
  const project = await app.access.project(state.run.project_id);
  try {
    const outcome = decide(
      state,
      command,
      circumstances(app, actorOf(ctx.caller), stored, project, new NewBodies()),
    );
    const changes = changedIn(state.traces, outcome.state.traces)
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
    if (error instanceof Refusal) return { refusal: error.message, abandoned: 0, restored: 0, changes: [] };
    throw error;
  }
}
