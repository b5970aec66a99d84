import { z } from "zod";
import { personBehind, projectOf } from "@/server/engine/calls/caller";
import {
  agent,
  author,
  procedureFor,
  projectReader,
  reader,
  rest,
  reviewer,
  router,
} from "@/server/engine/calls/procedure";
import { openRun } from "@/server/engine/open-run";
import { GetTranscriptInput } from "@/server/protocol/fields";
import { pageOf } from "@/server/protocol/paging";
import { ROUTES } from "@/server/protocol/routes";
import { answerQuestions, askQuestions, confirmAnchor, proposeAnchor } from "@/server/protocol/run/clarify";
import { createRun } from "@/server/protocol/run/create-run";
import { decideRun, waiveFinding } from "@/server/protocol/run/decide-run";
import { draftOf } from "@/server/protocol/run/draft";
import { TranscriptView } from "@/server/protocol/run/records";
import { dispute, submitPlan } from "@/server/protocol/run/submit-plan";
import { describeAgents } from "./builtin-run";
import { commandRun, decideOnRun } from "./command-run";
import { getDocument, listDocuments } from "./documents";
import { listRepositories } from "./list-repositories";
import { listRuns } from "./list-runs";
import { getRevision, getTranscript, listEvents } from "./read-run";
import { startRun } from "./start-run";
import { answerWithRun } from "./view-run";
import * as wire from "./wire";

export const runs = router({
  create: procedureFor(["person", "key"], "reviewer")
    .meta(rest(ROUTES.runs.create, "Start a run, or find it again by its `external_id`"))
    .input(createRun.input)
    .output(wire.RunView)
    .mutation(({ ctx, input }) => startRun(ctx, input)),

  list: projectReader
    .meta(rest(ROUTES.runs.list, "List runs, newest first"))
    .input(wire.ListRunsInput)
    .output(pageOf(wire.RunSummary))
    .query(({ ctx, input }) => listRuns(ctx, input)),

  repositories: projectReader
    .meta(rest(ROUTES.runs.repositories, "List the repositories that runs name, in alphabetical order"))
    .input(wire.ListRepositoriesInput)
    .output(pageOf(z.object({ name: z.string() })))
    .query(({ ctx, input }) => listRepositories(ctx, input)),

  get: reader
    .meta(rest(ROUTES.runs.get, "Read a run, or wait for its verdict"))
    .input(wire.GetRunInput)
    .output(wire.RunView)
    .query(async ({ ctx, input }) => answerWithRun(ctx, await openRun(ctx, input.id), input)),

  submitPlan: author
    .meta(rest(ROUTES.runs.submitPlan, "Submit the next revision of the plan"))
    .input(submitPlan.input)
    .output(wire.RunView)
    .mutation(({ ctx, input }) =>
      commandRun(ctx, input, (_, bodies, project) =>
        submitPlan.with(input, {
          draft: draftOf(input.plan, input.attachments ?? [], bodies.put),
          owner: personBehind(ctx.caller, project),
        }),
      ),
    ),

  escalate: agent
    .meta(rest(ROUTES.runs.escalate, "Park the run and ask for a person"))
    .input(dispute.input)
    .output(wire.RunView)
    .mutation(({ ctx, input }) => commandRun(ctx, input, dispute.with(input))),

  decide: reviewer
    .meta(
      rest("POST /runs/{id}/decisions", "Approve, request changes, reject, resume, escalate or review again"),
    )
    .input(decideRun.input)
    .output(wire.RunView)
    .mutation(({ ctx, input }) => decideOnRun(ctx, input)),

  waive: reviewer
    .meta(rest("POST /runs/{id}/findings/{finding_id}/waiver", "Waive a finding"))
    .input(waiveFinding.input)
    .output(wire.RunView)
    .mutation(({ ctx, input }) => commandRun(ctx, input, waiveFinding.with(input))),

  ask: agent
    .meta(rest("POST /runs/{id}/questions", "Ask a person up to five questions about the request"))
    .input(askQuestions.input)
    .output(wire.RunView)
    .mutation(({ ctx, input }) => commandRun(ctx, input, askQuestions.with(input))),

  answer: reviewer
    .meta(rest("POST /runs/{id}/answers", "Answer the clarifier's questions"))
    .input(answerQuestions.input)
    .output(wire.RunView)
    .mutation(({ ctx, input }) => commandRun(ctx, input, answerQuestions.with(input))),

  proposeAnchor: agent
    .meta(rest("POST /runs/{id}/proposal", "Propose an anchor, for a person to confirm or edit"))
    .input(proposeAnchor.input)
    .output(wire.RunView)
    .mutation(({ ctx, input }) => commandRun(ctx, input, proposeAnchor.with(input))),

  confirmAnchor: reviewer
    .meta(rest("POST /runs/{id}/anchor", "Set the anchor of a run that began as a request"))
    .input(confirmAnchor.input)
    .output(wire.RunView)
    .mutation(({ ctx, input }) => commandRun(ctx, input, confirmAnchor.with(input))),

  revision: reader
    .meta(rest(ROUTES.runs.revision, "Read one revision, as it was sent"))
    .input(wire.GetRevisionInput)
    .output(wire.RevisionView)
    .query(({ ctx, input }) => getRevision(ctx, input)),

  transcript: reader
    .meta(rest("GET /runs/{id}/transcripts/{transcript}", "Read a round's prompt and raw replies"))
    .input(GetTranscriptInput)
    .output(TranscriptView)
    .query(({ ctx, input }) => getTranscript(ctx, input)),

  documents: reader
    .meta(rest(ROUTES.runs.documents, "List the documents that a run's agents wrote"))
    .input(wire.ListDocumentsInput)
    .output(pageOf(wire.DocumentEntry))
    .query(({ ctx, input }) => listDocuments(ctx, input)),

  document: reader
    .meta(rest("GET /runs/{id}/documents/{ref_id}", "Read one document"))
    .input(wire.GetDocumentInput)
    .output(wire.DocumentView)
    .query(({ ctx, input }) => getDocument(ctx, input)),

  agents: projectReader
    .meta(rest("GET /agents", "Say what the built-in agents can do on this server"))
    .output(wire.AgentsView)
    .query(async ({ ctx }) =>
      describeAgents(ctx.app, (await ctx.app.access.project(projectOf(ctx))).settings),
    ),

  events: reader
    .meta(rest(ROUTES.runs.events, "List a run's events, oldest first"))
    .input(wire.ListEventsInput)
    .output(pageOf(wire.EventView))
    .query(({ ctx, input }) => listEvents(ctx, input)),
});
