import type { z } from "zod";
import type { Agent, Ctx } from "@/server/engine/calls/caller";
import type { Executed } from "@/server/engine/execute";
import type { StoredRun } from "@/server/engine/store/runs";
import { byteSize, requireWithin } from "@/server/protocol/size";
import { childInActionId, takeAction } from "@/server/protocol/trace/actions";
import { type DelegateInput, delegate } from "@/server/protocol/trace/delegate";
import { traceAt } from "@/server/protocol/trace/state";
import { executeOnTrace, includeRefsOf } from "./command-trace";
import { addressOf, include, loadTrace, openTrace } from "./open-trace";
import { childrenByExternalId } from "./queries";
import { tokenFor } from "./tokens";
import { traceViews } from "./view-trace";
import type { Children } from "./wire";

const MOST_ANSWERED_BYTES = 64 * 2 ** 20;

async function answerWithChildren(ctx: Ctx<Agent>, id: string, done: Executed): Promise<Children> {
  const address = addressOf(id);
  // A retry has only the numbers that the first call made.
  const loaded = done.made.every((number) => done.state.traces.has(number));
  const { state }: StoredRun = loaded ? done : await loadTrace(ctx.app, address, done.made);
  const views = await traceViews(
    ctx,
    state,
    done.made.map((number) => traceAt(state, number)),
  );
  return {
    children: views.map((view) => ({
      ...view,
      token: tokenFor(ctx.app, ctx.caller, address.runId, addressOf(view.id).number),
    })),
  };
}

export async function delegateChildren(ctx: Ctx<Agent>, input: DelegateInput): Promise<Children> {
  const { children } = input;
  const done = await executeOnTrace(ctx, input.id, {
    async command(parent, stored) {
      const { id, anchor } = stored.state.run;
      const repeated = anchor ? byteSize(await ctx.app.bodies.read(id, anchor)) * children.length : 0;
      requireWithin(repeated, MOST_ANSWERED_BYTES, "The anchor, once for each child,", ["children"]);
      const ids = children.flatMap(({ external_id }) => external_id ?? []);
      if (ids.length > 0) include(stored, await childrenByExternalId(ctx.app.db, id, parent.number, ids));
      await includeRefsOf(
        ctx.app,
        stored,
        children.map(({ brief }) => brief),
      );
      return delegate.with(input, { trace: parent.number });
    },
  });
  return answerWithChildren(ctx, input.id, done);
}

export async function takeNextAction(
  ctx: Ctx<Agent>,
  input: z.infer<typeof takeAction.input>,
): Promise<Children> {
  const child = childInActionId(input.action_id);
  const done = await executeOnTrace(ctx, input.id, {
    others: child === null ? [] : [child],
    command: ({ number }) => takeAction.with(input, { trace: number }),
  });
  return answerWithChildren(ctx, input.id, done);
}

export async function fetchToken(ctx: Ctx<Agent>, { id }: { id: string }) {
  const { state, trace } = await openTrace(ctx, id);
  return { token: tokenFor(ctx.app, ctx.caller, state.run.id, trace.number) };
}
