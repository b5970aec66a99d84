import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import { sha256 } from "@/server/protocol/digest";
import { FreeForm, Label, Note } from "@/server/protocol/fields";
import { withinDocumentLimit } from "@/server/protocol/size";
import { canonicalJson } from "@/server/protocol/text";
import { runningTrace } from "./guards";
import { type OnTrace, TraceInput } from "./inputs";

export function contextId(sequence: number): string {
  return `ref-${sequence}`;
}

export const storeContext = defineCommand({
  input: TraceInput.extend({
    content: z.union([z.string().min(1), FreeForm]),
    source: Label.describe("Where it came from: a path, a command, an address."),
    kind: Label.describe("Such as log, document or code."),
    summary: Note.max(2000),
  }),
  rule(context, { content, source, kind, summary }, { trace }: OnTrace) {
    withinDocumentLimit(content, "The content", ["content"]);
    runningTrace(context, trace, "store context");
    const text = typeof content === "string" ? content : canonicalJson(content);
    const sequence = context.run.sequence + 1;
    const identity = { ref_id: contextId(sequence), version: sha256(text) };
    const item = {
      ...identity,
      source,
      kind,
      summary,
      bytes: Buffer.byteLength(text),
      body: context.given.keep(content),
    };
    context.emit({ type: "context_stored", trace, item });
    context.made = [sequence];
  },
});
