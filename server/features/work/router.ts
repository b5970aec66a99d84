import { z } from "zod";
import { procedureFor, reader, rest, reviewer, router } from "@/server/engine/calls/procedure";
import { openRun } from "@/server/engine/open-run";
import { commandTrace } from "@/server/features/traces/command-trace";
import { commentedChange } from "@/server/features/traces/observed";
import { TraceView } from "@/server/features/traces/wire";
import { ROOT } from "@/server/protocol/ids";
import { ROUTES } from "@/server/protocol/routes";
import { reportSubAgent } from "@/server/protocol/sub-agent/report-sub-agent";
import { reviewSubAgent } from "@/server/protocol/sub-agent/review-sub-agent";
import { startSubAgent } from "@/server/protocol/sub-agent/start-sub-agent";
import { traceAt } from "@/server/protocol/trace/state";
import { addDirection } from "@/server/protocol/work/add-direction";
import { revokeSignature } from "@/server/protocol/work/revoke-signature";
import { startWork } from "@/server/protocol/work/start-work";
import { submitEvidence } from "@/server/protocol/work/submit-evidence";
import { waiveCheck, waiveItem } from "@/server/protocol/work/waive";
import { commandWork, fileEvidence, readContract } from "./command-work";
import { getAttempt, getDiffs, getEvidence } from "./read-evidence";
import { reportChild, startChild } from "./sub-agents";
import { answerWithWork } from "./view-work";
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

  // These two are the same evidence in parts, for the pages.
  attempt: reader
    .input(wire.GetEvidenceInput)
    .output(wire.AttemptView)
    .query(({ ctx, input }) => getAttempt(ctx, input)),

  diffs: reader
    .input(wire.GetDiffsInput)
    .output(z.array(z.string()))
    .query(({ ctx, input }) => getDiffs(ctx, input)),

  direct: procedureFor(["person", "key"], "reviewer")
    .meta(rest(ROUTES.work.direct, "Add what the user said after the request"))
    .input(addDirection.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) => commandWork(ctx, input.id, () => addDirection.with(input))),

  start: collector
    .meta(rest(ROUTES.work.start, "Start the work in a checkout, with its base and its checks"))
    .input(startWork.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) => commandWork(ctx, input.id, () => startWork.with(input))),

  submit: collector
    .meta(rest(ROUTES.work.submit, "Submit the observed evidence of an attempt"))
    .input(submitEvidence.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) => fileEvidence(ctx, input)),

  waive: reviewer
    .meta(rest("POST /runs/{id}/waivers", "Waive one of the run's checks"))
    .input(waiveCheck.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) => commandWork(ctx, input.id, () => waiveCheck.with(input))),

  waiveItem: reviewer
    .meta(rest("POST /runs/{id}/item-waivers", "Waive one item that the work is held to"))
    .input(waiveItem.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) =>
      commandWork(ctx, input.id, async ({ run }) =>
        waiveItem.with(input, { contract: await readContract(ctx.app, run) }),
      ),
    ),

  revoke: reviewer
    .meta(rest("POST /runs/{id}/revocation", "Revoke the signature, and send the work back"))
    .input(revokeSignature.input)
    .output(wire.WorkView)
    .mutation(({ ctx, input }) =>
      commandWork(ctx, input.id, async (state) =>
        revokeSignature.with(input, await commentedChange(ctx.app, state.run, traceAt(state, ROOT), input)),
      ),
    ),

  startSubAgent: collector
    .meta(rest(ROUTES.work.startSubAgent, "Record that a coding agent has started a sub-agent"))
    .input(startSubAgent.input)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => startChild(ctx, input)),

  reportSubAgent: collector
    .meta(rest(ROUTES.work.reportSubAgent, "Record a sub-agent's last message and its change"))
    .input(reportSubAgent.input)
    .output(TraceView)
    .mutation(({ ctx, input }) => reportChild(ctx, input)),

  reviewSubAgent: collector
    .meta(
      rest(
        ROUTES.work.reviewSubAgent,
        "Accept a sub-agent's change, send it back or fail it, by its verdict",
      ),
    )
    .input(reviewSubAgent.input)
    .output(TraceView)
    .mutation(({ ctx, input }) =>
      commandTrace(ctx, input, { command: ({ number }) => reviewSubAgent.with(input, { trace: number }) }),
    ),
});
