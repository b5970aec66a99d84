import { agent, author, procedureFor, reader, reviewer, router } from "@/server/api/trpc";
import { pageOf } from "@/server/protocol/wire/common";
import * as input from "@/server/protocol/wire/run-inputs";
import {
  AgentsView,
  DocumentEntry,
  DocumentView,
  EventView,
  RevisionView,
  RunSummary,
  RunView,
  TranscriptView,
} from "@/server/protocol/wire/run-views";
import { getDocument, listDocuments } from "@/server/services/agents/documents";
import { describeAgents } from "@/server/services/agents/enlist";
import { projectOf } from "@/server/services/context";
import { createRun } from "@/server/services/runs/create-run";
import { listRuns } from "@/server/services/runs/list-runs";
import {
  answerQuestions,
  askQuestions,
  confirmAnchor,
  decideRun,
  escalateRun,
  proposeAnchor,
  submitPlan,
  waiveFinding,
} from "@/server/services/runs/move-run";
import { getRevision, getRun, getTranscript, listEvents } from "@/server/services/runs/read-run";

export const runs = router({
  create: procedureFor(["person", "key"], "reviewer")
    .meta({ rest: "POST /runs", summary: "Start a run, or find it again by its `external_id`" })
    .input(input.CreateRunInput)
    .output(RunView)
    .mutation(({ ctx, input }) => createRun(ctx, input)),

  list: procedureFor(["person", "key"], "viewer")
    .meta({ rest: "GET /runs", summary: "List runs, newest first" })
    .input(input.ListRunsInput)
    .output(pageOf(RunSummary))
    .query(({ ctx, input }) => listRuns(ctx, input)),

  get: reader
    .meta({ rest: "GET /runs/{id}", summary: "Read a run, or wait for its verdict" })
    .input(input.GetRunInput)
    .output(RunView)
    .query(({ ctx, input }) => getRun(ctx, input)),

  submitPlan: author
    .meta({ rest: "POST /runs/{id}/plans", summary: "Submit the next revision of the plan" })
    .input(input.SubmitPlanInput)
    .output(RunView)
    .mutation(({ ctx, input }) => submitPlan(ctx, input)),

  escalate: agent
    .meta({ rest: "POST /runs/{id}/escalations", summary: "Park the run and ask for a person" })
    .input(input.EscalateInput)
    .output(RunView)
    .mutation(({ ctx, input }) => escalateRun(ctx, input)),

  decide: reviewer
    .meta({
      rest: "POST /runs/{id}/decisions",
      summary: "Approve, request changes, reject, resume, escalate or review again",
    })
    .input(input.DecideInput)
    .output(RunView)
    .mutation(({ ctx, input }) => decideRun(ctx, input)),

  waive: reviewer
    .meta({ rest: "POST /runs/{id}/findings/{finding_id}/waiver", summary: "Waive a finding" })
    .input(input.WaiveInput)
    .output(RunView)
    .mutation(({ ctx, input }) => waiveFinding(ctx, input)),

  ask: agent
    .meta({
      rest: "POST /runs/{id}/questions",
      summary: "Ask a person up to five questions about the request",
    })
    .input(input.AskInput)
    .output(RunView)
    .mutation(({ ctx, input }) => askQuestions(ctx, input)),

  answer: reviewer
    .meta({ rest: "POST /runs/{id}/answers", summary: "Answer the clarifier's questions" })
    .input(input.AnswerInput)
    .output(RunView)
    .mutation(({ ctx, input }) => answerQuestions(ctx, input)),

  proposeAnchor: agent
    .meta({ rest: "POST /runs/{id}/proposal", summary: "Propose an anchor, for a person to confirm or edit" })
    .input(input.ProposeAnchorInput)
    .output(RunView)
    .mutation(({ ctx, input }) => proposeAnchor(ctx, input)),

  confirmAnchor: reviewer
    .meta({ rest: "POST /runs/{id}/anchor", summary: "Set the anchor of a run that began as a request" })
    .input(input.ConfirmAnchorInput)
    .output(RunView)
    .mutation(({ ctx, input }) => confirmAnchor(ctx, input)),

  revision: reader
    .meta({ rest: "GET /runs/{id}/plans/{revision}", summary: "Read one revision, as it was sent" })
    .input(input.GetRevisionInput)
    .output(RevisionView)
    .query(({ ctx, input }) => getRevision(ctx, input)),

  transcript: reader
    .meta({
      rest: "GET /runs/{id}/transcripts/{transcript}",
      summary: "Read a round's prompt and raw replies",
    })
    .input(input.GetTranscriptInput)
    .output(TranscriptView)
    .query(({ ctx, input }) => getTranscript(ctx, input)),

  documents: reader
    .meta({ rest: "GET /runs/{id}/documents", summary: "List the documents that a run's agents wrote" })
    .input(input.ListDocumentsInput)
    .output(pageOf(DocumentEntry))
    .query(({ ctx, input }) => listDocuments(ctx, input)),

  document: reader
    .meta({ rest: "GET /runs/{id}/documents/{ref_id}", summary: "Read one document" })
    .input(input.GetDocumentInput)
    .output(DocumentView)
    .query(({ ctx, input }) => getDocument(ctx, input)),

  agents: procedureFor(["person", "key"], "viewer")
    .meta({ rest: "GET /agents", summary: "Say what the built-in agents can do on this server" })
    .output(AgentsView)
    .query(async ({ ctx }) =>
      describeAgents(ctx.app, (await ctx.app.access.project(projectOf(ctx))).settings),
    ),

  events: reader
    .meta({ rest: "GET /runs/{id}/events", summary: "List a run's events, oldest first" })
    .input(input.ListEventsInput)
    .output(pageOf(EventView))
    .query(({ ctx, input }) => listEvents(ctx, input)),
});
