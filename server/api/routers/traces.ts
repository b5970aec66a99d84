import { z } from "zod";
import { agent, author, procedureFor, reader, reviewer, router } from "@/server/api/trpc";
import { ContextRef } from "@/server/protocol/trace/objects";
import { Id, pageOf } from "@/server/protocol/wire/common";
import { GetTranscriptInput } from "@/server/protocol/wire/run-inputs";
import { TranscriptView } from "@/server/protocol/wire/run-views";
import * as input from "@/server/protocol/wire/trace-inputs";
import * as view from "@/server/protocol/wire/trace-views";
import { heartbeat } from "@/server/services/runs/silence";
import { listContext, readContext, storeContext } from "@/server/services/traces/context-items";
import { delegate, fetchToken, takeAction } from "@/server/services/traces/hand-out";
import {
  grantMore,
  reviewReport,
  stopTrace,
  submitReport,
  validateReport,
} from "@/server/services/traces/move-trace";
import { getHistory, getProtocolState } from "@/server/services/traces/read-history";
import { getTrace, listBlockers, listChildren, listTraces } from "@/server/services/traces/read-tree";
import { previewRewind, rewindTrace } from "@/server/services/traces/rewind-trace";
import { getValidationTranscript } from "@/server/services/traces/transcript";

const agentsCalls = {
  get: reader
    .meta({ rest: "GET /traces/{id}", summary: "Read a trace, or wait for its agent's turn" })
    .input(input.GetTraceInput)
    .output(view.TraceView)
    .query(({ ctx, input }) => getTrace(ctx, input)),

  list: reader
    .meta({ rest: "GET /runs/{id}/traces", summary: "List a run's traces, with what each must do next" })
    .input(input.ListTracesInput)
    .output(pageOf(view.TraceRow))
    .query(({ ctx, input }) => listTraces(ctx, input)),

  delegate: agent
    .meta({ rest: "POST /traces/{id}/children", summary: "Hand out briefs, as one batch" })
    .input(input.DelegateInput)
    .output(view.Children)
    .mutation(({ ctx, input }) => delegate(ctx, input)),

  report: agent
    .meta({ rest: "POST /traces/{id}/report", summary: "Report on the current attempt" })
    .input(input.ReportInput)
    .output(view.TraceView)
    .mutation(({ ctx, input }) => submitReport(ctx, input)),

  review: author
    .meta({ rest: "POST /traces/{id}/reviews", summary: "Review a child's report" })
    .input(input.ReviewInput)
    .output(view.TraceView)
    .mutation(({ ctx, input }) => reviewReport(ctx, input)),

  act: agent
    .meta({ rest: "POST /traces/{id}/actions/{action_id}", summary: "Take or drop a next action" })
    .input(input.ActionInput)
    .output(view.Children)
    .mutation(({ ctx, input }) => takeAction(ctx, input)),

  stop: author
    .meta({ rest: "POST /traces/{id}/stop", summary: "Stop a trace and all that is open below it" })
    .input(input.StopInput)
    .output(view.TraceView)
    .mutation(({ ctx, input }) => stopTrace(ctx, input)),

  heartbeat: agent
    .meta({ rest: "POST /traces/{id}/heartbeat", summary: "Say that the work goes on" })
    .input(input.GetTraceInput)
    .output(view.TraceView)
    .mutation(({ ctx, input }) => heartbeat(ctx, input)),

  token: procedureFor(["key"], "reviewer")
    .meta({ rest: "GET /traces/{id}/token", summary: "Fetch a trace's token again" })
    .input(input.TraceInput)
    .output(z.object({ token: z.string() }))
    .query(({ ctx, input }) => fetchToken(ctx, input)),

  storeContext: agent
    .meta({ rest: "POST /traces/{id}/context", summary: "Store content, to cite or to pass on" })
    .input(input.StoreContextInput)
    .output(ContextRef)
    .mutation(({ ctx, input }) => storeContext(ctx, input)),

  listContext: reader
    .meta({ rest: "GET /traces/{id}/context", summary: "List the refs that a trace stored or was given" })
    .input(input.TraceInput)
    .output(z.object({ items: z.array(view.ContextEntry) }))
    .query(({ ctx, input }) => listContext(ctx, input)),

  readContext: reader
    .meta({ rest: "GET /traces/{id}/context/{ref_id}", summary: "Read a ref's content" })
    .input(input.ReadContextInput)
    .output(view.ContextView)
    .query(({ ctx, input }) => readContext(ctx, input)),

  protocol: reader
    .meta({ rest: "GET /traces/{id}/protocol", summary: "Read a trace's whole protocol state" })
    .input(input.TraceInput)
    .output(view.ProtocolState)
    .query(({ ctx, input }) => getProtocolState(ctx, input)),
};

const peoplesCalls = {
  validate: reviewer
    .meta({ rest: "POST /traces/{id}/validation", summary: "Validate a report, or overrule its validation" })
    .input(input.ValidateInput)
    .output(view.TraceView)
    .mutation(({ ctx, input }) => validateReport(ctx, input)),

  grant: reviewer
    .meta({ rest: "POST /traces/{id}/grants", summary: "Raise one of a trace's bounds" })
    .input(input.GrantInput)
    .output(view.TraceView)
    .mutation(({ ctx, input }) => grantMore(ctx, input)),

  previewRewind: reviewer
    .meta({ rest: "GET /traces/{id}/rewind", summary: "See what a rewind would change" })
    .input(input.PreviewRewindInput)
    .output(view.RewindPreview)
    .query(({ ctx, input }) => previewRewind(ctx, input)),

  rewind: reviewer
    .meta({
      rest: "POST /traces/{id}/rewind",
      summary: "Return a trace and its descendants to an earlier sequence",
    })
    .input(input.RewindInput)
    .output(view.TraceView)
    .mutation(({ ctx, input }) => rewindTrace(ctx, input)),
};

const treeReads = {
  children: reader
    .meta({
      rest: "GET /traces/{id}/children",
      summary: "Read a window of children, now or at an earlier sequence",
    })
    .input(input.ListChildrenInput)
    .output(z.object({ parent: view.TraceRow, items: z.array(view.TraceRow) }))
    .query(({ ctx, input }) => listChildren(ctx, input)),

  blockers: reader
    .meta({ rest: "GET /runs/{id}/blockers", summary: "List the first traces that the run is waiting for" })
    .input(z.strictObject({ id: Id }))
    .output(z.object({ items: z.array(view.TraceRow) }))
    .query(({ ctx, input }) => listBlockers(ctx, input)),

  history: reader
    .meta({ rest: "GET /traces/{id}/history", summary: "Read a trace's briefs, reports and reviews" })
    .input(input.TraceInput)
    .output(view.TraceHistory)
    .query(({ ctx, input }) => getHistory(ctx, input)),

  transcript: reader
    .meta({
      rest: "GET /traces/{id}/transcripts/{transcript}",
      summary: "Read a validation's prompt and raw replies",
    })
    .input(GetTranscriptInput)
    .output(TranscriptView)
    .query(({ ctx, input }) => getValidationTranscript(ctx, input)),
};

export const traces = router({ ...agentsCalls, ...peoplesCalls, ...treeReads });
