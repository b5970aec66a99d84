import type { Ctx } from "@/server/engine/calls/caller";
import { notFound } from "@/server/engine/calls/caller";
import { observedAttempts } from "@/server/features/traces/observed";
import { openTrace } from "@/server/features/traces/open-trace";
import { parseTraceId, ROOT, traceId } from "@/server/protocol/ids";
import type { TaskReport } from "@/server/protocol/trace/objects";
import type { ValidationResult } from "@/server/protocol/trace/records";
import { reportsOf } from "@/server/protocol/trace/state";
import { countLines, diffLines } from "@/server/protocol/work/diff-lines";
import type { Evidence, FileChange } from "@/server/protocol/work/evidence";
import type { AttemptView, EvidenceView, FileSummary, GetDiffsInput, GetEvidenceInput } from "./wire";

async function openAttempt(ctx: Ctx, { id, attempt, trace_id }: GetEvidenceInput) {
  // Before anything is looked up, so that a link learns nothing of another run.
  if (trace_id && parseTraceId(trace_id)?.runId !== id) throw notFound("attempt");
  const { state, trace } = await openTrace(ctx, trace_id ?? traceId(id, ROOT));
  const attempts = observedAttempts(state.run, trace);
  const found = attempts.find((each) => each.attempt === attempt);
  if (!found) throw notFound("attempt");
  const claim = reportsOf(trace).find((report) => report.attempt === attempt)?.body;
  return { id, found, claim, upToIt: attempts.filter((each) => each.attempt <= attempt) };
}

type Opened = Awaited<ReturnType<typeof openAttempt>>;

async function readEvidence({ app }: Ctx, { id, found, claim }: Opened): Promise<EvidenceView> {
  const read = await app.bodies.open(id, [found.evidence, claim, ...found.verdicts.map(({ body }) => body)]);
  return {
    ...found,
    observed: read<Evidence>(found.evidence),
    claimed: claim ? read<TaskReport>(claim) : null,
    validations: found.verdicts.map(({ body }) => read<ValidationResult>(body)),
  };
}

export async function getEvidence(ctx: Ctx, input: GetEvidenceInput): Promise<EvidenceView> {
  return readEvidence(ctx, await openAttempt(ctx, input));
}

function summarise({ diff, ...file }: FileChange): FileSummary {
  const lines = diffLines(diff);
  return { ...file, ...countLines(lines), lines: lines.length, characters: diff.length };
}

async function readComments({ app }: Ctx, { id, upToIt }: Opened): Promise<AttemptView["comments"]> {
  const verdicts = upToIt.flatMap(({ attempt, verdicts }) => verdicts.map(({ body }) => ({ attempt, body })));
  const read = await app.bodies.open(
    id,
    verdicts.map(({ body }) => body),
  );
  return verdicts.flatMap(({ attempt, body }) => {
    const { comments = [], validated_by: by } = read<ValidationResult>(body);
    return comments.map((comment) => ({ ...comment, attempt, by }));
  });
}

/** All that a page needs for its first screen. The diffs can be megabytes, so it reads those as they come near. */
export async function getAttempt(ctx: Ctx, input: GetEvidenceInput): Promise<AttemptView> {
  const opened = await openAttempt(ctx, input);
  const [{ observed, ...rest }, comments] = await Promise.all([
    readEvidence(ctx, opened),
    readComments(ctx, opened),
  ]);
  return { ...rest, observed: { ...observed, files: observed.files.map(summarise) }, comments };
}

export async function getDiffs(ctx: Ctx, input: GetDiffsInput): Promise<string[]> {
  const { id, found } = await openAttempt(ctx, input);
  const { files } = await ctx.app.bodies.read<Evidence>(id, found.evidence);
  return files.slice(input.start, input.end).map(({ diff }) => diff);
}
