import { procedureFor, reader, rest, reviewer, router } from "@/server/engine/calls/procedure";
import { openRun } from "@/server/engine/open-run";
import { ROUTES } from "@/server/protocol/routes";
import { addDirection } from "@/server/protocol/work/add-direction";
import { startWork } from "@/server/protocol/work/start-work";
import { submitEvidence } from "@/server/protocol/work/submit-evidence";
import { waiveCheck } from "@/server/protocol/work/waive-check";
import { commandWork, fileEvidence } from "./command-work";
import { answerWithWork, getEvidence } from "./view-work";
import * as wire from "./wire";

/** Never a trace's token, which a model holds. No MCP tool leads here either. */
const collector = procedureFor(["key"], "reviewer");

export const work = router({
  get: reader
    .meta(rest(ROUTES.work.get, "Read a run's checklist, attempts and signature, or wait for a verdict"))
    .input(wire.GetWorkInput)
    .output(wire.WorkView)
    .query(async ({ ctx, input }) => answerWithWork(ctx, await openRun(ctx, input.id), input.wait)),

  evidence: reader
    .meta(rest(ROUTES.work.evidence, "Read what was observed and what was claimed in one attempt"))
    .input(wire.GetEvidenceInput)
    .output(wire.EvidenceView)
    .query(({ ctx, input }) => getEvidence(ctx, input)),

  direct: procedureFor(["person", "key"], "reviewer")
    .meta(rest(ROUTES.work.direct, "Add what the user said after the request"))
    .input(addDirection.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) => commandWork(ctx, input.id, addDirection.with(input))),

  start: collector
    .meta(rest(ROUTES.work.start, "Start the work in a checkout, with its base and its checks"))
    .input(startWork.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) => commandWork(ctx, input.id, startWork.with(input))),

  submit: collector
    .meta(rest(ROUTES.work.submit, "Submit the observed evidence of an attempt"))
    .input(submitEvidence.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) => fileEvidence(ctx, input)),

  waive: reviewer
    .meta(rest("POST /runs/{id}/waivers", "Waive one of the run's checks"))
    .input(waiveCheck.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) => commandWork(ctx, input.id, waiveCheck.with(input))),
});
