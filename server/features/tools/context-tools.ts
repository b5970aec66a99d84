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
      "Store long content, such as a log or a document. Put the answer, as it is, in a brief's `context_refs` to " +
      "pass it on, or in a report's `evidence` to cite it.",
    input: { trace_id: TraceId, ...storeContext.input.omit({ id: true }).shape },
    output: ContextRef,
    run: ({ trace_id, ...input }, { call, trace }) =>
      call("traces.storeContext", { id: trace(trace_id), ...input }, { once: true }),
  }),

  defineTool({
    name: "list_context",
    procedure: "traces.listContext",
    description: "List the refs that a trace was given or has stored.",
    input: { trace_id: TraceId },
    output: z.object({ items: z.array(ContextEntry.omit({ trace_id: true })) }),
    run: ({ trace_id }, { call, trace }) => call("traces.listContext", { id: trace(trace_id) }),
  }),

  defineTool({
    name: "read_context",
    procedure: "traces.readContext",
    description:
      "Read the content of a ref, as text. Where `next_offset` is not null, call again with it as `offset`.",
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
