import type { App } from "@/server/engine/app";
import { type LinkHolder, notFound } from "@/server/engine/calls/caller";
import { operationsOf } from "@/server/engine/calls/operations";
import { router } from "@/server/engine/calls/procedure";
import { runs } from "@/server/features/runs/router";
import { traces } from "@/server/features/traces/router";
import { work } from "@/server/features/work/router";
import { sha256 } from "@/server/protocol/digest";
import { parseTraceId } from "@/server/protocol/ids";
import { forbid, RequestError } from "@/server/protocol/request-error";
import { materialIn } from "@/server/protocol/review/material";
import { TranscriptView } from "@/server/protocol/run/records";
import type { JsonObject } from "@/server/protocol/text";

type Read = { token: string; procedure: string; input: JsonObject };
const QUERIES = operationsOf(router({ runs, traces, work })).filter(({ type }) => type === "query");

const asItIs = (answer: unknown) => answer;

/** All that a link reads, each with what is taken out of its answer. A procedure added later is closed to links. */
export const SHARED_READS = new Map<string, (answer: unknown) => unknown>([
  ["runs.get", asItIs],
  ["runs.revision", asItIs],
  ["runs.events", asItIs],
  ["runs.documents", asItIs],
  ["runs.document", asItIs],
  ["runs.transcript", withoutConventions],
  ["traces.get", asItIs],
  ["traces.list", asItIs],
  ["traces.children", asItIs],
  ["traces.blockers", asItIs],
  ["traces.history", asItIs],
  ["traces.protocol", asItIs],
  ["traces.transcript", asItIs],
  ["traces.listContext", asItIs],
  ["traces.readContext", asItIs],
  ["work.get", asItIs],
  ["work.evidence", asItIs],
  ["work.attempt", asItIs],
  ["work.diffs", asItIs],
]);

/** A reviewer's prompt carries the conventions, which are the project's and not the run's. */
function withoutConventions(answer: unknown): TranscriptView {
  const { prompt, replies } = TranscriptView.parse(answer);
  const { mark, pieces } = materialIn(prompt);
  const conventions = pieces.find(({ label }) => label === "conventions");
  if (!conventions) return { prompt, replies };
  const opening = `<<<${mark} BEGIN conventions>>>\n`;
  const note = "[The project's conventions are left out of a shared run.]";
  return { prompt: prompt.replace(opening + conventions.content, () => opening + note), replies };
}

/** Unknown, expired and revoked are told alike. Nothing is cached, so a revocation holds at once on every replica. */
const deadLink = () =>
  new RequestError("not_found", "This link has expired, was revoked, or is incomplete. Ask for a new one.");

async function requireLink(app: App, token: string) {
  const link = await app.db.prisma.runLink.findUnique({
    where: { hash: sha256(token), expires_at: { gt: new Date() } },
  });
  if (!link) throw deadLink();
  return link;
}

/** Cheap enough for an open page to ask every second whether the run has moved. */
export async function openLink(app: App, { token }: { token: string }) {
  const { run_id, expires_at } = await requireLink(app, token);
  const run = await app.db.prisma.run.findUnique({ where: { id: run_id }, select: { sequence: true } });
  if (!run) throw deadLink();
  return { run_id, sequence: run.sequence, expires_at: expires_at.toISOString() };
}

/** The only use of a link's token, which is no credential anywhere else. */
export async function readByLink(
  app: App,
  { token, procedure, input }: Read,
  signal?: AbortSignal,
): Promise<unknown> {
  const { id, run_id, project_id } = await requireLink(app, token);
  const shown = SHARED_READS.get(procedure);
  const query = QUERIES.find(({ name }) => name === procedure);
  if (!shown || !query) forbid("This link only reads one run. Sign in to do more.");
  // Before anything is looked up, so that no error tells what else exists or was purged.
  if (input.id !== run_id && parseTraceId(String(input.id))?.runId !== run_id) throw notFound("run");
  // An answer that was held could outlive the link.
  const { wait: _, ...atOnce } = input;
  const caller: LinkHolder = { kind: "link", id, name: "A read-only link", project_id, run_id };
  return shown(await query.call({ app, caller, idempotencyKey: undefined }, atOnce, signal));
}
