import { z } from "zod";
import { agent, author, procedureFor, reader, rest, reviewer, router } from "@/server/engine/calls/procedure";
import { GetTranscriptInput, Id } from "@/server/protocol/fields";
import { pageOf } from "@/server/protocol/paging";
import { ROUTES } from "@/server/protocol/routes";
import { TranscriptView } from "@/server/protocol/run/records";
import { heartbeat } from "@/server/protocol/run/silence";
import { takeAction } from "@/server/protocol/trace/actions";
import { grant } from "@/server/protocol/trace/bounds";
import { delegate } from "@/server/protocol/trace/delegate";
import { GetTraceInput, TraceInput } from "@/server/protocol/trace/inputs";
import { ContextRef } from "@/server/protocol/trace/objects";
import { submitReport } from "@/server/protocol/trace/report";
import { reviewReport } from "@/server/protocol/trace/review";
import { PreviewRewindInput, rewind } from "@/server/protocol/trace/rewind";
import { stopTrace } from "@/server/protocol/trace/stop";
import { storeContext } from "@/server/protocol/trace/store-context";
import { validateReport } from "@/server/protocol/trace/validate-by-person";
import { commandTrace } from "./command-trace";
import { reportOnTrace, reviewChild, stopSubtree, validateByPerson } from "./commands";
import { listContext, readContext, storeContextItem } from "./context-items";
import { delegateChildren, fetchToken, takeNextAction } from "./hand-out";
import { sendHeartbeat } from "./heartbeat";
import { getHistory, getProtocolState, getValidationTranscript } from "./read-history";
import { getTrace, listBlockers, listChildren, listTraces } from "./read-tree";
import { previewRewind, rewindTrace } from "./rewind-trace";
import * as wire from "./wire";

const agentsCalls = {
  get: reader
    .meta(rest(ROUTES.traces.get, "Read a trace, or wait for its agent's turn"))
    .input(GetTraceInput)
    .output(wire.TraceView)
    .query(({ ctx, input }) => getTrace(ctx, input)),

  list: reader
    .meta(rest(ROUTES.traces.list, "List a run's traces, with what each must do next"))
    .input(wire.ListTracesInput)
    .output(pageOf(wire.TraceRow))
    .query(({ ctx, input }) => listTraces(ctx, input)),

  delegate: agent
    .meta(rest(ROUTES.traces.delegate, "Hand out briefs, as one batch"))
    .input(delegate.input)
    .output(wire.Children)
    .mutation(({ ctx, input }) => delegateChildren(ctx, input)),

  report: agent
    .meta(rest(ROUTES.traces.report, "Report on the current attempt"))
    .input(submitReport.input)
    .output(wire.TraceView)
    .mutation(({ ctx, input }) => reportOnTrace(ctx, input)),

  review: author
    .meta(rest(ROUTES.traces.review, "Review a child's report"))
    .input(reviewReport.input)
    .output(wire.TraceView)
    .mutation(({ ctx, input }) => reviewChild(ctx, input)),

  act: agent
    .meta(rest(ROUTES.traces.act, "Take or drop a next action"))
    .input(takeAction.input)
    .output(wire.Children)
    .mutation(({ ctx, input }) => takeNextAction(ctx, input)),

  stop: author
    .meta(rest(ROUTES.traces.stop, "Stop a trace and all that is open below it"))
    .input(stopTrace.input)
    .output(wire.TraceView)
    .mutation(({ ctx, input }) => stopSubtree(ctx, input)),

  heartbeat: agent
    .meta(rest(ROUTES.traces.heartbeat, "Say that the work goes on"))
    .input(heartbeat.input)
    .output(wire.TraceView)
    .mutation(({ ctx, input }) => sendHeartbeat(ctx, input)),

  token: procedureFor(["key"], "reviewer")
    .meta(rest(ROUTES.traces.token, "Fetch a trace's token again"))
    .input(TraceInput)
    .output(z.object({ token: z.string() }))
    .query(({ ctx, input }) => fetchToken(ctx, input)),

  storeContext: agent
    .meta(rest(ROUTES.traces.storeContext, "Store content, to cite or to pass on"))
    .input(storeContext.input)
    .output(ContextRef)
    .mutation(({ ctx, input }) => storeContextItem(ctx, input)),

  listContext: reader
    .meta(rest(ROUTES.traces.listContext, "List the refs that a trace stored or was given"))
    .input(TraceInput)
    .output(z.object({ items: z.array(wire.ContextEntry) }))
    .query(({ ctx, input }) => listContext(ctx, input)),

  readContext: reader
    .meta(rest(ROUTES.traces.readContext, "Read a ref's content"))
    .input(wire.ReadContextInput)
    .output(wire.ContextView)
    .query(({ ctx, input }) => readContext(ctx, input)),

  protocol: reader
    .meta(rest(ROUTES.traces.protocol, "Read a trace's whole protocol state"))
    .input(TraceInput)
    .output(wire.ProtocolState)
    .query(({ ctx, input }) => getProtocolState(ctx, input)),
};

const peoplesCalls = {
  validate: reviewer
    .meta(rest("POST /traces/{id}/validation", "Validate a report, or overrule its validation"))
    .input(validateReport.input)
    .output(wire.TraceView)
    .mutation(({ ctx, input }) => validateByPerson(ctx, input)),

  grant: reviewer
    .meta(rest("POST /traces/{id}/grants", "Raise one of a trace's bounds"))
    .input(grant.input)
    .output(wire.TraceView)
    .mutation(({ ctx, input }) =>
      commandTrace(ctx, input, { command: ({ number }) => grant.with(input, { trace: number }) }),
    ),

  previewRewind: reviewer
    .meta(rest("GET /traces/{id}/rewind", "See what a rewind would change"))
    .input(PreviewRewindInput)
    .output(wire.RewindPreview)
    .query(({ ctx, input }) => previewRewind(ctx, input)),

  rewind: reviewer
    .meta(rest("POST /traces/{id}/rewind", "Return a trace and its descendants to an earlier sequence"))
    .input(rewind.input)
    .output(wire.TraceView)
    .mutation(({ ctx, input }) => rewindTrace(ctx, input)),
};

const treeReads = {
  children: reader
    .meta(rest("GET /traces/{id}/children", "Read a window of children, now or at an earlier sequence"))
    .input(wire.ListChildrenInput)
    .output(z.object({ parent: wire.TraceRow, items: z.array(wire.TraceRow) }))
    .query(({ ctx, input }) => listChildren(ctx, input)),

  blockers: reader
    .meta(rest("GET /runs/{id}/blockers", "List the first traces that the run is waiting for"))
    .input(z.strictObject({ id: Id }))
    .output(z.object({ items: z.array(wire.TraceRow) }))
    .query(({ ctx, input }) => listBlockers(ctx, input)),

  history: reader
    .meta(rest(ROUTES.traces.history, "Read a trace's briefs, reports and reviews"))
    .input(TraceInput)
    .output(wire.TraceHistory)
    .query(({ ctx, input }) => getHistory(ctx, input)),

  transcript: reader
    .meta(rest("GET /traces/{id}/transcripts/{transcript}", "Read a validation's prompt and raw replies"))
    .input(GetTranscriptInput)
    .output(TranscriptView)
    .query(({ ctx, input }) => getValidationTranscript(ctx, input)),
};

export const traces = router({ ...agentsCalls, ...peoplesCalls, ...treeReads });
