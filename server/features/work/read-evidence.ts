import type { Ctx } from "@/server/engine/calls/caller";
import { notFound } from "@/server/engine/calls/caller";
import { observedAttempts } from "@/server/features/traces/observed";
import { openTrace } from "@/server/features/traces/open-trace";
import { ROOT, traceId } from "@/server/protocol/ids";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { ValidationResult } from "@/server/protocol/trace/records";
import { reportsOf } from "@/server/protocol/trace/state";
import type { Evidence } from "@/server/protocol/work/evidence";
import type { EvidenceView, GetEvidenceInput } from "./wire";

export async function getEvidence(
  ctx: Ctx,
  { id, attempt, trace_id }: GetEvidenceInput,
): Promise<EvidenceView> {
  const { state, trace } = await openTrace(ctx, trace_id ?? traceId(id, ROOT));
  const found =
    state.run.id === id && observedAttempts(state.run, trace).find((each) => each.attempt === attempt);
  if (!found) throw notFound("attempt");
  const claim = reportsOf(trace).find((report) => report.attempt === attempt)?.body;
  const read = await ctx.app.bodies.open(id, [
    found.evidence,
    claim,
    ...found.verdicts.map(({ body }) => body),
  ]);
  return {
    ...found,
    observed: read<Evidence>(found.evidence),
    claimed: claim ? read<TaskReport>(claim) : null,
    validations: found.verdicts.map(({ body }) => read<ValidationResult>(body)),
  };
}
