import type { ValidationResult } from "@/server/protocol/trace/records";
import { readTranscript } from "@/server/services/ask-model";
import { type Ctx, notFound } from "@/server/services/context";
import { openTrace } from "./open-trace";

export async function getValidationTranscript(
  ctx: Ctx,
  { id, transcript }: { id: string; transcript: string },
) {
  const { state, trace } = await openTrace(ctx, id);
  const refs = [...trace.report_history, trace.report].flatMap(
    (report) => report?.validations.map(({ body }) => body) ?? [],
  );
  const read = await ctx.app.bodies.open(state.run.id, refs);
  if (!refs.some((ref) => read<ValidationResult>(ref).exchange?.transcript === transcript))
    throw notFound("transcript");
  return readTranscript(ctx.app, state.run.id, transcript);
}
