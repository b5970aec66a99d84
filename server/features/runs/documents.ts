import type { Database } from "@/server/db/database";
import { prepared } from "@/server/db/sql";
import type { App } from "@/server/engine/app";
import type { Ctx } from "@/server/engine/calls/caller";
import { numberCursor, toPage } from "@/server/engine/calls/page";
import { openRun, requireRun } from "@/server/engine/open-run";
import { contextItems } from "@/server/features/traces/queries";
import { traceId } from "@/server/protocol/ids";
import { RequestError } from "@/server/protocol/request-error";
import type { JsonObject } from "@/server/protocol/text";
import { type ContextItem, DOCUMENT_KIND } from "@/server/protocol/trace/records";
import { isOpen, type Trace, traceAt } from "@/server/protocol/trace/state";
import type { DocumentEntry, DocumentView, GetDocumentInput, ListDocumentsInput } from "./wire";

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
  const { run } = (await openRun(ctx, id)).state;
  const before = numberCursor(cursor, run.sequence + 1);
  const found = await loadDocuments(app.db, id, before, limit + 1);
  return toPage(found, limit, await entriesOf(app, id, found), ({ item }) => item.ref_id.replace("ref-", ""));
}

export async function getDocument(ctx: Ctx, { id, ref_id }: GetDocumentInput): Promise<DocumentView> {
  const { app } = ctx;
  await openRun(ctx, id);
  const [item] = await contextItems(app.db, id, [ref_id]);
  if (item?.kind !== DOCUMENT_KIND)
    throw new RequestError("not_found", "This run has no such document. Use a `ref_id` from its list.");
  const found = { item, trace: traceAt((await requireRun(app, id, ctx, [item.trace])).state, item.trace) };
  const entry = (await entriesOf(app, id, [found]))(found);
  return { ...entry, content: await app.bodies.read<string | JsonObject>(id, item.body) };
}

/** Newest first, each with the trace that stored it. */
async function loadDocuments(db: Database, runId: string, before: number, limit: number): Promise<Found[]> {
  // A record may hold an escaped NUL, which no JSON type takes. Inside its strings every quote is escaped.
  const text = `SELECT item.record AS item, traces.record AS trace FROM (
      SELECT trace, record, substr(ref_id, 5)::int AS sequence FROM context_items
      WHERE run_id = $1 AND strpos(record, $2) > 0 AND substr(ref_id, 5)::int < $3
      ORDER BY sequence DESC LIMIT $4
    ) AS item JOIN traces ON traces.run_id = $1 AND traces.number = item.trace ORDER BY sequence DESC`;
  const rows = await db.query<{ item: string; trace: string }>(
    prepared(text, [runId, `"kind":"${DOCUMENT_KIND}"`, before, limit]),
  );
  return rows.map(({ item, trace }) => ({ item: JSON.parse(item), trace: JSON.parse(trace) }));
}
