import { DOCUMENT_KIND } from "@/server/protocol/agents/builder";
import { traceId } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import type { JsonObject } from "@/server/protocol/text";
import { type ContextItem, isOpen, type Trace, traceAt } from "@/server/protocol/trace/state";
import type { GetDocumentInput, ListDocumentsInput } from "@/server/protocol/wire/run-inputs";
import type { DocumentEntry, DocumentView } from "@/server/protocol/wire/run-views";
import { type App, admitToRun, type Ctx } from "@/server/services/context";
import { requireRun } from "@/server/services/execute";
import { numberCursor, toPage } from "@/server/services/page";
import { contextOfKind } from "@/server/store/agents";
import { contextItems } from "@/server/store/traces";

type Found = { item: ContextItem; trace: Trace };

/** Returns a function that says how each of these stands. A draft that the accepted report left out was never checked. */
async function entriesOf(app: App, runId: string, found: Found[]) {
  const read = await app.bodies.open(
    runId,
    found.map(({ trace }) => (trace.status === "accepted" ? trace.report?.body : null)),
  );
  const standingOf = ({ item, trace }: Found): DocumentEntry["standing"] => {
    if (isOpen(trace) || trace.status === "revision_requested") return "pending";
    const report = trace.status === "accepted" && trace.report && JSON.stringify(read(trace.report.body));
    return report && new RegExp(`\\b${item.ref_id}\\b`).test(report) ? "accepted" : "set_aside";
  };
  return ({ item, trace }: Found): DocumentEntry => ({
    ...item,
    name: item.source,
    trace_id: traceId(runId, trace.number),
    trace_title: trace.title,
    trace_status: trace.status,
    depth: trace.path.length,
    standing: standingOf({ item, trace }),
  });
}

export async function listDocuments(ctx: Ctx, { id, cursor, limit }: ListDocumentsInput) {
  const { app } = ctx;
  const { run } = (await requireRun(app, id, ctx)).state;
  admitToRun(ctx, run);
  const before = numberCursor(cursor, run.sequence + 1);
  const found = await contextOfKind(app.db, id, DOCUMENT_KIND, { before, limit: limit + 1 });
  return toPage(found, limit, await entriesOf(app, id, found), ({ item }) => item.ref_id.replace("ref-", ""));
}

export async function getDocument(ctx: Ctx, { id, ref_id }: GetDocumentInput): Promise<DocumentView> {
  const { app } = ctx;
  admitToRun(ctx, (await requireRun(app, id, ctx)).state.run);
  const [item] = await contextItems(app.db, id, [ref_id]);
  if (item?.kind !== DOCUMENT_KIND)
    throw new Refusal("not_found", "This run has no such document. Use a `ref_id` from its list.");
  const found = { item, trace: traceAt((await requireRun(app, id, ctx, [item.trace])).state, item.trace) };
  const entry = (await entriesOf(app, id, [found]))(found);
  return { ...entry, content: await app.bodies.read<string | JsonObject>(id, item.body) };
}
