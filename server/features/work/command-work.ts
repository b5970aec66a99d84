import type { App } from "@/server/engine/app";
import { type Ctx, personBehind } from "@/server/engine/calls/caller";
import { callerOnRun, execute } from "@/server/engine/execute";
import { loadHeads } from "@/server/engine/store/runs";
import { includeLiveBelow } from "@/server/features/traces/command-trace";
import { readFrozenChecklist } from "@/server/features/traces/root-material";
import type { Command } from "@/server/protocol/command";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import { ownersOf } from "@/server/protocol/run/owners";
import type { Run } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import type { TaskReport } from "@/server/protocol/trace/objects";
import { traceAt } from "@/server/protocol/trace/state";
import type { Contract } from "@/server/protocol/work/contract";
import { contractOf, NO_CONTRACT } from "@/server/protocol/work/contract";
import { workOf } from "@/server/protocol/work/state";
import { type SubmitEvidenceInput, submitEvidence } from "@/server/protocol/work/submit-evidence";
import { digestsOf } from "@/server/protocol/work/terms";
import { answerWithWork } from "./view-work";

export async function commandWork(
  ctx: Ctx,
  id: string,
  command: (state: State) => Command | Promise<Command>,
) {
  return answerWithWork(
    ctx,
    await execute(ctx.app, { ...callerOnRun(ctx, id), command: ({ state }) => command(state) }),
  );
}

export async function readContract(app: App, run: Run): Promise<Contract> {
  const anchor = run.anchor ? await app.bodies.read<RootTaskAnchor>(run.id, run.anchor) : NO_CONTRACT;
  return contractOf(run, anchor, (await readFrozenChecklist(app, run))?.items ?? []);
}

export async function fileEvidence(ctx: Ctx, input: SubmitEvidenceInput) {
  const { app } = ctx;
  const digests = digestsOf(input.evidence);
  const after = await execute(app, {
    ...callerOnRun(ctx, input.id),
    // Whatever is still open in the tree is closed, and a remembered run does not hold it.
    guess: undefined,
    async command(stored, _, project) {
      await includeLiveBelow(app, stored, traceAt(stored.state, ROOT));
      const { claim, inherits } = workOf(stored.state.run);
      const earlier = await loadHeads(app.db, project.id, [
        ...(input.inherits ?? inherits),
        ...(input.owners_from ?? []),
      ]);
      return submitEvidence.with(input, {
        digests,
        claim: claim ? await app.bodies.read<TaskReport>(input.id, claim) : null,
        owners: [personBehind(ctx.caller, project) ?? [], ...earlier.map(ownersOf)].flat(),
      });
    },
  });
  return answerWithWork(ctx, after, input.wait);
}
