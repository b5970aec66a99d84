import type { App } from "@/server/engine/app";
import { loadRefusals } from "@/server/engine/store/refusals";
import { workRefusalKeys } from "@/server/engine/work-refusals";
import type { Run } from "@/server/protocol/run/state";
import type { Attempt } from "@/server/protocol/work/records";
import { standingOf } from "@/server/protocol/work/standing";

export type RunAttempt = { run: Run; attempt: Attempt };

/** Never from a cache: an admin who takes the mark off a leaked key must be able to count on it. */
export async function trustedKeys(app: App, project_id: string): Promise<Set<string | null>> {
  const keys = await app.db.prisma.agentKey.findMany({
    where: { project_id, trusted: true },
    select: { id: true },
  });
  return new Set(keys.map(({ id }) => id));
}

/** Reads what the project knows of these attempts, and gives the way to ask what each counts for. */
export async function readStandings(app: App, projectId: string, attempts: RunAttempt[]) {
  const keyOf = ({ attempt }: RunAttempt) => workRefusalKeys(projectId, attempt).person;
  const { settings } = await app.access.project(projectId);
  const [refusals, trusted] = await Promise.all([
    loadRefusals(app.db, attempts.map(keyOf)),
    settings.require_trusted_evidence ? trustedKeys(app, projectId) : null,
  ]);
  return (one: RunAttempt) =>
    standingOf(one.run, one.attempt, {
      trusted: trusted?.has(one.attempt.collected_by.id) ?? true,
      objection: refusals.get(keyOf(one))?.run.work?.refused ?? null,
    });
}
