import type { Subject } from "@/server/protocol/command";
import { refusalKey } from "@/server/protocol/run/fingerprint";
import { ownersOf } from "@/server/protocol/run/owners";
import { NOTHING_RECALLED } from "@/server/protocol/run/recalled";
import type { Run } from "@/server/protocol/run/state";
import type { ValidationResult } from "@/server/protocol/trace/records";
import type { RecalledWork, WorkSubject } from "@/server/protocol/work/recalled";
import { standingFailure } from "@/server/protocol/work/terms";
import type { App } from "./app";
import { loadRefusals } from "./store/refusals";
import { loadHeads } from "./store/runs";

export function workRefusalKeys(projectId: string, { patch, terms }: Pick<WorkSubject, "patch" | "terms">) {
  return { person: refusalKey(projectId, "patch", patch), model: refusalKey(projectId, "terms", terms) };
}

/** What stands against a change. As for a plan, a guess assumes that nothing does, and the commit checks that. */
export async function recallWorkRefusals(
  app: App,
  run: Subject["run"],
  subject: WorkSubject,
  guessed: boolean,
) {
  const keys = workRefusalKeys(run.project_id, subject);
  const wanted = Object.values(keys);
  const standing = guessed ? null : await loadRefusals(app.db, wanted);
  const source = standing?.get(keys.person)?.run;
  const same = source?.work?.refused;
  const refusal = same ?? (await inheritedRefusal(app, run.project_id, subject.inherits));
  const work: RecalledWork = {
    person: refusal ? { refusal, same: Boolean(same), owners: source ? ownersOf(source) : [] } : null,
    model: await modelsFailure(app, standing?.get(keys.model)?.run, subject.terms),
  };
  return { recalled: { ...NOTHING_RECALLED, work }, absent: wanted.filter((key) => !standing?.has(key)) };
}

async function inheritedRefusal(app: App, projectId: string, ids: string[]) {
  const runs = await loadHeads(app.db, projectId, ids);
  return runs.find(({ status, work }) => status !== "completed" && work?.refused)?.work?.refused;
}

/** A direction that the user has given to that run since earns the work a new verdict, in any run. */
async function modelsFailure(app: App, run: Run | undefined, terms: string): Promise<RecalledWork["model"]> {
  const verdict =
    run?.work && standingFailure(run.work, terms)?.verdicts.find(({ by }) => by.kind === "model");
  if (!run || verdict?.outcome !== "failed") return null;
  const result = await app.bodies.read<ValidationResult>(run.id, verdict.body);
  // A purged run's words are not passed on by the runs that repeated them.
  const isPurged =
    result.repeat_of && (await loadHeads(app.db, run.project_id, [result.repeat_of])).length === 0;
  return isPurged ? null : { run_id: run.id, result };
}
