import { childInActionId } from "@/server/protocol/trace/actions";
import { traceAt } from "@/server/protocol/trace/state";
import type { ActionInput, DelegateInput } from "@/server/protocol/wire/trace-inputs";
import type { Children } from "@/server/protocol/wire/trace-views";
import type { Agent, Ctx } from "@/server/services/context";
import type { Done } from "@/server/services/execute";
import { authorOf } from "@/server/services/runs/create-run";
import { byteSize, document, requireWithin } from "@/server/services/size";
import type { Stored } from "@/server/store/runs";
import { childrenByExternalId } from "@/server/store/traces";
import { executeOnTrace, includeRefsOf } from "./on-trace";
import { include, loadTrace, openTrace, placeOf } from "./open-trace";
import { tokenFor } from "./tokens";
import { traceViews } from "./view-trace";

const MOST_ANSWERED_BYTES = 64 * 2 ** 20;

async function answerWithChildren(ctx: Ctx<Agent>, id: string, done: Done): Promise<Children> {
  const place = placeOf(id);
  // A retry has only the numbers that the first call made.
  const loaded = done.made.every((number) => done.state.traces.has(number));
  const { state }: Stored = loaded ? done : await loadTrace(ctx.app, place, done.made);
  const views = await traceViews(
    ctx,
    state,
    done.made.map((number) => traceAt(state, number)),
  );
  return {
    children: views.map((view) => ({
      ...view,
      token: tokenFor(ctx.app, ctx.caller, place.runId, placeOf(view.id).number),
    })),
  };
}

export async function delegate(ctx: Ctx<Agent>, input: DelegateInput): Promise<Children> {
  const children = input.children.map(({ brief, goal_id, external_id, author }, index) => ({
    brief: document(brief, "The brief", ["children", index, "brief"]),
    goal_id: goal_id ?? null,
    external_id: external_id ?? null,
    author: author ?? null,
  }));
  const done = await executeOnTrace(ctx, input.id, {
    async command(parent, stored) {
      const { id, anchor } = stored.state.run;
      const repeated = anchor ? byteSize(await ctx.app.bodies.read(id, anchor)) * children.length : 0;
      requireWithin(repeated, MOST_ANSWERED_BYTES, "The anchor, once for each child,", ["children"]);
      const ids = children.flatMap(({ external_id }) => external_id ?? []);
      if (ids.length > 0)
        include(stored, await childrenByExternalId(ctx.app.db, stored.state.run.id, parent.number, ids));
      await includeRefsOf(
        ctx.app,
        stored,
        children.map(({ brief }) => brief),
      );
      const authored = children.map(({ author, ...child }) => {
        const statesFamily = author?.model || author?.family;
        return {
          ...child,
          author: statesFamily ? authorOf(author) : { ...parent.author, name: author?.name ?? null },
        };
      });
      return { type: "delegate", trace: parent.number, children: authored };
    },
  });
  return answerWithChildren(ctx, input.id, done);
}

export async function takeAction(
  ctx: Ctx<Agent>,
  { id, action_id, note, drop }: ActionInput,
): Promise<Children> {
  const child = childInActionId(action_id);
  const done = await executeOnTrace(ctx, id, {
    others: child === null ? [] : [child],
    command: ({ number }) => ({
      type: "take_action",
      trace: number,
      action_id,
      note: note ?? null,
      drop: !!drop,
    }),
  });
  return answerWithChildren(ctx, id, done);
}

export async function fetchToken(ctx: Ctx<Agent>, { id }: { id: string }) {
  const { state, trace } = await openTrace(ctx, id);
  return { token: tokenFor(ctx.app, ctx.caller, state.run.id, trace.number) };
}
