import { agent, author, procedureFor, reader, reviewer, router } from "@/server/api/trpc";
import { pageOf } from "@/server/protocol/wire/common";
import * as input from "@/server/protocol/wire/run-inputs";
import {
  EventView,
  RevisionView,
  RunSummary,
  RunView,
  TranscriptView,
} from "@/server/protocol/wire/run-views";
import { createRun } from "@/server/services/runs/create-run";
import { listRuns } from "@/server/services/runs/list-runs";
import {
  confirmAnchor,
  decideRun,
  escalateRun,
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
      summary: "Approve, request changes, reject, resume or escalate",
    })
    .input(input.DecideInput)
    .output(RunView)
    .mutation(({ ctx, input }) => decideRun(ctx, input)),

  waive: reviewer
    .meta({ rest: "POST /runs/{id}/findings/{finding_id}/waiver", summary: "Waive a finding" })
    .input(input.WaiveInput)
    .output(RunView)
    .mutation(({ ctx, input }) => waiveFinding(ctx, input)),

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

  events: reader
    .meta({ rest: "GET /runs/{id}/events", summary: "List a run's events, oldest first" })
    .input(input.ListEventsInput)
    .output(pageOf(EventView))
    .query(({ ctx, input }) => listEvents(ctx, input)),
});
