import { z } from "zod";
import { ContextEntry, ReadContextInput } from "@/server/features/traces/wire";
import { ContextRef } from "@/server/protocol/trace/objects";
import { storeContext } from "@/server/protocol/trace/store-context";
import { defineTool, TraceId } from "./define-tool";

const PAGE_CHARACTERS = 40_000;

export const CONTEXT_TOOLS = [
  defineTool({
    name: "store_context",
    procedure: "traces.storeContext",
    description:
      "Store long content (kind: log, document, code). Put the answer in a brief's context_refs or a " +
      "report's evidence.",
    input: { trace_id: TraceId, ...storeContext.input.omit({ id: true }).shape },
    output: ContextRef,
    run: ({ trace_id, ...input }, { call, trace }) =>
      call("traces.storeContext", { id: trace(trace_id), ...input }, { once: true }),
  }),

  defineTool({
    name: "list_context",
    procedure: "traces.listContext",
    description: "List a trace's refs.",
    input: { trace_id: TraceId },
    output: z.object({ items: z.array(ContextEntry.omit({ trace_id: true })) }),
    run: ({ trace_id }, { call, trace }) => call("traces.listContext", { id: trace(trace_id) }),
  }),

  defineTool({
    name: "read_context",
    procedure: "traces.readContext",
    description: "Read a ref; go on from next_offset.",
    input: { trace_id: TraceId, ref_id: ReadContextInput.shape.ref_id, offset: z.int().min(0).default(0) },
    output: ContextEntry.omit({ trace_id: true }).extend({
      content: z.string(),
      next_offset: z.int().nullable(),
    }),
    async run({ trace_id, ref_id, offset }, { call, trace }) {
      const { content, ...entry } = await call("traces.readContext", { id: trace(trace_id), ref_id });
      const text = typeof content === "string" ? content : JSON.stringify(content);
      const cut = offset + PAGE_CHARACTERS;
      // Never between the halves of one character.
      const end = (text.codePointAt(cut - 1) ?? 0) > 0xffff ? cut + 1 : cut;
      return { ...entry, content: text.slice(offset, end), next_offset: end < text.length ? end : null };
    },
  }),
];
