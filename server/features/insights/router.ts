import { z } from "zod";
import { admin, projectReader, rest, reviewer, router } from "@/server/engine/calls/procedure";
import { RunSummary } from "@/server/features/runs/wire";
import { Id } from "@/server/protocol/fields";
import { pageOf } from "@/server/protocol/paging";
import { ROUTES } from "@/server/protocol/routes";
import { listDecidedPlans } from "./eval/decided-plans";
import { setPrices } from "./prices";
import { getInsights, listRunsBehind } from "./read-insights";
import { answerCheck, countChecks, getCheck, listChecks } from "./spot-checks";
import * as wire from "./wire/shapes";

export const insights = router({
  get: projectReader
    .meta(rest("GET /insights", "Read a project's figures, by period, author and reviewer"))
    .input(wire.InsightsInput)
    .output(wire.InsightsView)
    .query(({ ctx, input }) => getInsights(ctx, input)),

  runs: projectReader
    .meta(rest("GET /insights/runs", "List the runs behind a figure, newest first"))
    .input(wire.FigureRunsInput)
    .output(pageOf(RunSummary))
    .query(({ ctx, input }) => listRunsBehind(ctx, input)),

  decidedPlans: projectReader
    .meta(rest(ROUTES.insights.decidedPlans, "List the plans that people approved or refused"))
    .input(wire.ProjectPage)
    .output(pageOf(wire.LabelledPlan))
    .query(({ ctx, input }) => listDecidedPlans(ctx, input)),

  setPrices: admin
    .meta(rest("POST /projects/{project_id}/prices", "Replace the prices of the reviewers' tokens"))
    .input(wire.SetPricesInput)
    .output(z.object({ prices: z.array(wire.Price) }))
    .mutation(({ ctx, input }) => setPrices(ctx, input)),

  checks: reviewer
    .meta(rest("GET /checks", "List the unanswered spot checks, newest first"))
    .input(wire.ProjectPage)
    .output(pageOf(wire.CheckSummary))
    .query(({ ctx, input }) => listChecks(ctx, input)),

  countChecks: reviewer.output(z.object({ open: z.int() })).query(({ ctx }) => countChecks(ctx)),

  check: reviewer
    .meta(rest("GET /checks/{id}", "Read a spot check; its verdict is hidden until it is answered"))
    .input(z.strictObject({ id: Id }))
    .output(wire.CheckView)
    .query(({ ctx, input }) => getCheck(ctx, input)),

  answerCheck: reviewer
    .meta(rest("POST /checks/{id}/answer", "Give your own verdict, and see the model's"))
    .input(wire.AnswerCheckInput)
    .output(wire.CheckView)
    .mutation(({ ctx, input }) => answerCheck(ctx, input)),
});
