import { traceId } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import type { JsonObject } from "@/server/protocol/text";
import { contextId } from "@/server/protocol/trace/delegate";
import { type ContextItem, mayRead } from "@/server/protocol/trace/state";
import type { StoreContextInput } from "@/server/protocol/wire/trace-inputs";
import type { ContextEntry } from "@/server/protocol/wire/trace-views";
import type { Ctx } from "@/server/services/context";
import { document } from "@/server/services/size";
import { contextItems, contextStoredBy } from "@/server/store/traces";
import { executeOnTrace } from "./on-trace";
import { openTrace } from "./open-trace";

const MOST_LISTED = 1000;

function entryOf(runId: string, item: ContextItem): ContextEntry {
  return { ...item, trace_id: traceId(runId, item.trace) };
}

/** Answers with exactly a ContextRef, so that it can go into a brief as it is. */
export async function storeContext(ctx: Ctx, { id, ...item }: StoreContextInput) {
  document(item.content, "The content", ["content"]);
  const { state, made } = await executeOnTrace(ctx, id, {
    command: ({ number }) => ({ type: "store_context", trace: number, ...item }),
  });
  const refId = contextId(made[0] ?? 0);
  const stored = state.contexts.get(refId) ?? (await contextItems(ctx.app.db, state.run.id, [refId]))[0];
  return { ref_id: refId, version: stored?.version ?? "" };
}

export async function readContext(ctx: Ctx, { id, ref_id }: { id: string; ref_id: string }) {
  const { state, trace } = await openTrace(ctx, id, "act");
  const [item] = await contextItems(ctx.app.db, state.run.id, [ref_id]);
  if (!item) throw new Refusal("not_found", "This run has no such ref. Use a `ref_id` from the brief.");
  if (!mayRead(trace, item)) {
    throw new Refusal(
      "forbidden",
      "This trace neither stored that ref nor was given it. Ask the parent to pass it on.",
    );
  }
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
