import type { z } from "zod";
import type { Ctx } from "@/server/engine/calls/caller";
import { traceId } from "@/server/protocol/ids";
import { forbid, RequestError } from "@/server/protocol/request-error";
import type { JsonObject } from "@/server/protocol/text";
import type { ContextItem } from "@/server/protocol/trace/records";
import { mayRead } from "@/server/protocol/trace/state";
import { contextId, storeContext } from "@/server/protocol/trace/store-context";
import { executeOnTrace } from "./command-trace";
import { openTrace } from "./open-trace";
import { contextItems, contextStoredBy } from "./queries";
import type { ContextEntry } from "./wire";

const MOST_LISTED = 1000;

function entryOf(runId: string, item: ContextItem): ContextEntry {
  return { ...item, trace_id: traceId(runId, item.trace) };
}

/** Answers with exactly a ContextRef, so that it can go into a brief as it is. */
export async function storeContextItem(ctx: Ctx, { id, ...item }: z.infer<typeof storeContext.input>) {
  const { state, made } = await executeOnTrace(ctx, id, {
    command: ({ number }) => storeContext.with(item, { trace: number }),
  });
  const refId = contextId(made[0] ?? 0);
  const stored = state.contexts.get(refId) ?? (await contextItems(ctx.app.db, state.run.id, [refId]))[0];
  return { ref_id: refId, version: stored?.version ?? "" };
}

export async function readContext(ctx: Ctx, { id, ref_id }: { id: string; ref_id: string }) {
  const { state, trace } = await openTrace(ctx, id, "act");
  const [item] = await contextItems(ctx.app.db, state.run.id, [ref_id]);
  if (!item) throw new RequestError("not_found", "This run has no such ref. Use a `ref_id` from the brief.");
  if (!mayRead(trace, item))
    forbid("This trace neither stored that ref nor was given it. Ask the parent to pass it on.");
  return {
    ...entryOf(state.run.id, item),
    content: await ctx.app.bodies.read<string | JsonObject>(state.run.id, item.body),
  };
}

/** What the trace was given, then what it stored. */
export async function listContext(ctx: Ctx, { id }: { id: string }) {
  const { state, trace } = await openTrace(ctx, id, "act");
  const runId = state.run.id;
  const given = await contextItems(ctx.app.db, runId, trace.given_refs);
  const stored = await contextStoredBy(ctx.app.db, runId, trace.number, MOST_LISTED);
  return { items: [...given, ...stored].map((item) => entryOf(runId, item)) };
}
