import type { App } from "@/server/engine/app";
import { type Ctx, notFound } from "@/server/engine/calls/caller";
import { numberCursor, toPage } from "@/server/engine/calls/page";
import { openRun } from "@/server/engine/open-run";
import { loadEvents, type StoredEvent } from "@/server/engine/store/events";
import { readTranscript } from "@/server/engine/transcripts";
import { readDirections } from "@/server/features/traces/root-material";
import { describeEvent } from "@/server/protocol/events";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { traceId } from "@/server/protocol/ids";
import type { Revision } from "@/server/protocol/run/records";
import type { Run } from "@/server/protocol/run/state";
import type { Plan } from "@/server/protocol/text";
import type { EventView, RevisionView } from "./wire";

export async function readRevision(app: App, runId: string, revision: Revision): Promise<RevisionView> {
  const read = await app.bodies.open(runId, [revision.body, ...revision.attachments.map(({ body }) => body)]);
  return {
    revision: revision.revision,
    digest: revision.digest,
    plan: read<Plan>(revision.body),
    attachments: revision.attachments.map(({ name, body }) => ({ name, content: read<string>(body) })),
  };
}

export async function getRevision(ctx: Ctx, input: { id: string; revision: number }) {
  const { state } = await openRun(ctx, input.id);
  const revision = state.plan.revisions[input.revision - 1];
  if (!revision) throw notFound("revision");
  return readRevision(ctx.app, input.id, revision);
}

export async function getTranscript(ctx: Ctx, { id, transcript }: { id: string; transcript: string }) {
  const { rounds, late_verdicts } = (await openRun(ctx, id)).state.plan;
  if (![...rounds, ...late_verdicts].some((round) => round.transcript === transcript))
    throw notFound("transcript");
  return readTranscript(ctx.app, id, transcript);
}

function eventView(runId: string, { event, hash }: StoredEvent): EventView {
  const { v: _version, follows: _follows, sequence, type, actor, at, ...data } = event;
  return {
    sequence,
    type,
    actor,
    data,
    trace_id: "trace" in event ? traceId(runId, event.trace) : null,
    created_at: at,
    summary: describeEvent(event),
    hash: hash.toString("hex"),
  };
}

export async function listEvents(ctx: Ctx, input: { id: string; cursor?: string | null; limit: number }) {
  await openRun(ctx, input.id);
  const events = await loadEvents(ctx.app.db, input.id, numberCursor(input.cursor, 0), input.limit + 1);
  return toPage(
    events,
    input.limit,
    (stored) => eventView(input.id, stored),
    ({ event }) => event.sequence,
  );
}

/** What a reviewer is shown of a revision, besides the conventions and the findings. */
export async function readForReview(app: App, run: Run, revision: Revision) {
  const { plan, attachments } = await readRevision(app, run.id, revision);
  return {
    plan,
    attachments,
    directions: await readDirections(app, run),
    anchor: run.anchor ? await app.bodies.read<RootTaskAnchor>(run.id, run.anchor) : null,
  };
}
