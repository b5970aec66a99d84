import type { App } from "@/server/engine/app";
import { loadHeads, loadRun } from "@/server/engine/store/runs";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import type { Run } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { type Plan, planText } from "@/server/protocol/text";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { RootMaterial } from "@/server/protocol/trace/validator";
import { contractOf, holdsOutright, textsOf, withoutWaived } from "@/server/protocol/work/contract";
import type { Evidence } from "@/server/protocol/work/evidence";
import type { Observed } from "@/server/protocol/work/evidence-material";
import type { Checklist, ItemWaiver } from "@/server/protocol/work/records";
import { checklistOf, workOf } from "@/server/protocol/work/state";
import { hasFailed } from "@/server/protocol/work/terms";

export async function readDirections(app: App, run: Run): Promise<string[]> {
  const refs = workOf(run).directions.map(({ body }) => body);
  const read = await app.bodies.open(run.id, refs);
  return refs.map((ref) => read<string>(ref));
}

/** Null until one is frozen. */
export async function readFrozenChecklist(app: App, run: Run): Promise<Checklist | null> {
  const body = checklistOf(run)?.body;
  return body ? app.bodies.read<Checklist>(run.id, body) : null;
}

/** What the validator of a run's result is shown, besides the anchor and the report. */
export async function rootMaterial(
  app: App,
  { run, plan }: State,
  anchor: RootTaskAnchor,
): Promise<RootMaterial> {
  const items = (await readFrozenChecklist(app, run))?.items ?? [];
  const approved = run.approval && plan.revisions[run.approval.revision - 1];
  return {
    contract: withoutWaived(run, contractOf(run, anchor, items)),
    manual: textsOf(items, "manual"),
    directions: await readDirections(app, run),
    plan: approved ? await app.bodies.read<Plan>(run.id, approved.body) : null,
    observed: await readObserved(app, run),
  };
}

async function readObserved(app: App, run: Run): Promise<Observed | null> {
  const { attempts, waivers, inherits } = workOf(run);
  const last = attempts.at(-1);
  if (!last) return null;
  const judged = attempts.filter(hasFailed).findLast(({ verdicts }) => verdicts.at(-1)?.by.kind !== "system");
  const answer = judged?.verdicts.at(-1)?.body;
  const read = await app.bodies.open(run.id, [last.evidence, judged?.evidence, answer]);
  const earlierRuns = await loadHeads(app.db, run.project_id, last.inherits ? inherits : []);
  return {
    evidence: read<Evidence>(last.evidence),
    waived: waivers.map(({ command }) => command),
    waived_items: await Promise.all(
      workOf(run).item_waivers.map((waiver) => readWaivedItem(app, run, waiver)),
    ),
    failed_before: await checksFailedBefore(app, run),
    inherited_requests: await Promise.all(earlierRuns.map((earlier) => usersWords(app, earlier))),
    earlier:
      judged && answer
        ? { evidence: read<Evidence>(judged.evidence), result: read<ValidationResult>(answer) }
        : null,
  };
}

async function readWaivedItem(app: App, run: Run, waiver: ItemWaiver) {
  if (holdsOutright(run, waiver)) return waiver;
  const verdicts = workOf(run).attempts.find(({ attempt }) => attempt === waiver.attempt)?.verdicts;
  const body = verdicts?.find(({ by }) => by.kind === "model")?.body;
  const result = body ? await app.bodies.read<ValidationResult>(run.id, body) : null;
  const answer = result?.constraints[result.contract?.constraints.indexOf(waiver.text) ?? -1];
  return { ...waiver, found: answer && !answer.met ? answer.evidence : "Nothing." };
}

/** The checks that failed on the last attempt's very change, in an earlier attempt. */
export async function checksFailedBefore(app: App, run: Run): Promise<string[]> {
  const { attempts } = workOf(run);
  const same = attempts
    .slice(0, -1)
    .findLast(({ change, failed_checks }) => failed_checks && change === attempts.at(-1)?.change);
  const checks = same ? (await app.bodies.read<Evidence>(run.id, same.evidence)).checks : [];
  return checks.flatMap(({ command, outcome }) => (outcome === "passed" ? [] : command));
}

async function usersWords(app: App, run: Run): Promise<string> {
  const anchor = run.anchor ? await app.bodies.read<RootTaskAnchor>(run.id, run.anchor) : null;
  return [
    anchor?.objective ?? (await approvedPlanOf(app, run)) ?? run.title,
    ...(await readDirections(app, run)),
  ].join("\n\n");
}

/** A run that ends at its plan may have been sent none of the user's words. */
async function approvedPlanOf(app: App, { id, approval }: Run): Promise<string | undefined> {
  const approved = approval && (await loadRun(app.db, id))?.state.plan.revisions[approval.revision - 1];
  return approved ? planText(await app.bodies.read<Plan>(id, approved.body)) : undefined;
}
