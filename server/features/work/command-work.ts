import type { Ctx } from "@/server/engine/calls/caller";
import { callerOnRun, execute } from "@/server/engine/execute";
import { includeLiveBelow } from "@/server/features/traces/command-trace";
import type { Command } from "@/server/protocol/command";
import { ROOT } from "@/server/protocol/ids";
import type { TaskReport } from "@/server/protocol/trace/objects";
import { traceAt } from "@/server/protocol/trace/state";
import { workOf } from "@/server/protocol/work/state";
import { type SubmitEvidenceInput, submitEvidence } from "@/server/protocol/work/submit-evidence";
import { answerWithWork } from "./view-work";

export async function commandWork(ctx: Ctx, id: string, command: Command) {
  return answerWithWork(ctx, await execute(ctx.app, { ...callerOnRun(ctx, id), command: () => command }));
}

export async function fileEvidence(ctx: Ctx, input: SubmitEvidenceInput) {
  const { app } = ctx;
  const after = await execute(app, {
    ...callerOnRun(ctx, input.id),
    // Whatever is still open in the tree is closed, and a remembered run does not hold it.
    guess: undefined,
    async command(stored) {
      await includeLiveBelow(app, stored, traceAt(stored.state, ROOT));
      const { claim } = workOf(stored.state.run);
      return submitEvidence.with(input, {
        claim: claim ? await app.bodies.read<TaskReport>(input.id, claim) : null,
      });
    },
  });
  return answerWithWork(ctx, after, input.wait);
}
