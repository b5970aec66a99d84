import type { App } from "@/server/engine/app";
import { checksFailedBefore, readFrozenChecklist } from "@/server/features/traces/root-material";
import { ROOT } from "@/server/protocol/ids";
import type { State } from "@/server/protocol/state";
import type { ValidationResult } from "@/server/protocol/trace/records";
import { traceAt } from "@/server/protocol/trace/state";
import { textsOf } from "@/server/protocol/work/contract";
import type { Evidence } from "@/server/protocol/work/evidence";
import { itemsSetAside, signedChecks, standingPasses } from "@/server/protocol/work/signature";
import { workOf } from "@/server/protocol/work/state";
import { readStandings } from "./read-standing";
import type { Signature } from "./wire";

export async function readSignature(app: App, state: State): Promise<Signature | null> {
  const { run } = state;
  const { report } = traceAt(state, ROOT);
  if (run.status !== "completed" || !report) return null;
  const work = workOf(run);
  const attempt = work.attempts.at(-1);
  const observed = attempt?.evidence;
  const passes = standingPasses(report.validations);
  const signed = attempt && { run, attempt };
  const read = await app.bodies.open(run.id, [observed, ...passes.map(({ body }) => body)]);
  const results = passes.map(({ body }) => read<ValidationResult>(body));
  const evidence = observed ? read<Evidence>(observed) : null;
  return {
    rests_on: evidence ? "observed" : "claimed",
    not_for_merge: signed ? (await readStandings(app, run.project_id, [signed]))(signed).reason : null,
    attempt: report.attempt,
    signers: results.map(({ validated_by }) => validated_by),
    created_at: attempt?.verdicts.at(-1)?.created_at ?? run.updated_at,
    base: evidence?.base ?? null,
    result: evidence?.result ?? null,
    changed_by_checks: [...new Set(evidence?.checks.flatMap(({ changed_files }) => changed_files))],
    files: evidence?.files.length ?? 0,
    files_left_out: evidence?.files_left_out ?? 0,
    unread: evidence?.files.flatMap(({ path, unread }) => (unread ? { path, reason: unread } : [])) ?? [],
    checks: signedChecks(work, evidence, await checksFailedBefore(app, run)),
    manual: textsOf((await readFrozenChecklist(app, run))?.items ?? [], "manual"),
    waived: work.item_waivers.map(({ text, reason, by }) => ({ text, reason, by })),
    set_aside: results.flatMap(itemsSetAside),
  };
}
