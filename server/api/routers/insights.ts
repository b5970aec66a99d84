import { z } from "zod";
import { admin, procedureFor, reviewer, router } from "@/server/api/trpc";
import { Id, pageOf } from "@/server/protocol/wire/common";
import * as wire from "@/server/protocol/wire/insights";
import { RunSummary } from "@/server/protocol/wire/run-views";
import { listDecidedPlans } from "@/server/services/eval/decided-plans";
import { setPrices } from "@/server/services/insights/prices";
import { getInsights, listRunsBehind } from "@/server/services/insights/read-insights";
import { answerCheck, countChecks, getCheck, listChecks } from "@/server/services/insights/spot-checks";

const projectReader = procedureFor(["person", "key"], "viewer");

export const insights = router({
  get: projectReader
    .meta({ rest: "GET /insights", summary: "Read a project's figures, by period, author and reviewer" })
    .input(wire.InsightsInput)
    .output(wire.InsightsView)
    .query(({ ctx, input }) => getInsights(ctx, input)),

  runs: projectReader
    .meta({ rest: "GET /insights/runs", summary: "List the runs behind a figure, newest first" })
    .input(wire.FigureRunsInput)
    .output(pageOf(RunSummary))
    .query(({ ctx, input }) => listRunsBehind(ctx, input)),

  decidedPlans: projectReader
    .meta({ rest: "GET /insights/decided-plans", summary: "List the plans that people approved or refused" })
    .input(wire.ProjectPage)
    .output(pageOf(wire.LabelledPlan))
    .query(({ ctx, input }) => listDecidedPlans(ctx, input)),

  setPrices: admin
    .meta({
      rest: "POST /projects/{project_id}/prices",
      summary: "Replace the prices of the reviewers' tokens",
    })
    .input(wire.SetPricesInput)
    .output(z.object({ prices: z.array(wire.Price) }))
    .mutation(({ ctx, input }) => setPrices(ctx, input)),

  checks: reviewer
    .meta({ rest: "GET /checks", summary: "List the unanswered spot checks, newest first" })
    .input(wire.ProjectPage)
    .output(pageOf(wire.CheckSummary))
    .query(({ ctx, input }) => listChecks(ctx, input)),

  countChecks: reviewer.output(z.object({ open: z.int() })).query(({ ctx }) => countChecks(ctx)),

  check: reviewer
    .meta({
      rest: "GET /checks/{id}",
      summary: "Read a spot check; its verdict is hidden until it is answered",
    })
    .input(z.strictObject({ id: Id }))
    .output(wire.CheckView)
    .query(({ ctx, input }) => getCheck(ctx, input)),

  answerCheck: reviewer
    .meta({ rest: "POST /checks/{id}/answer", summary: "Give your own verdict, and see the model's" })
    .input(wire.AnswerCheckInput)
    .output(wire.CheckView)
    .mutation(({ ctx, input }) => answerCheck(ctx, input)),
});
