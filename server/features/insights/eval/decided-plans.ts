import type { App } from "@/server/engine/app";
import type { Ctx } from "@/server/engine/calls/caller";
import { loadRun } from "@/server/engine/store/runs";
import { materialOf } from "@/server/features/insights/material";
import { findRunsBehind } from "@/server/features/insights/read-insights";
import type { LabelledPlan, ProjectPage } from "@/server/features/insights/wire/shapes";
import type { State } from "@/server/protocol/state";

/** Plans are large, so a page holds those of this many runs at most. */
const MOST_RUNS = 10;

type Opinion = { revision: number; sound: boolean; at: string; flaw: string | null };

/** For each revision, the last thing that a person said of it, in a decision or a spot check. */
async function opinionsOn(app: App, { run, plan }: State): Promise<Opinion[]> {
  const checks = await app.db.prisma.spotCheck.findMany({ where: { run_id: run.id } });
  const opinions: Opinion[] = checks.flatMap(({ revision, answer, answered_at }) =>
    answered_at ? { revision, sound: answer === "approve", at: answered_at.toISOString(), flaw: null } : [],
  );
  for (const { decision, revision, reason, created_at: at } of plan.decisions) {
    // Once the build is under way, a rejection need not be about the plan.
    const refuses = decision === "request_changes" || (decision === "reject" && run.phase !== "build");
    if (revision > 0 && (refuses || decision === "approve"))
      opinions.push({ revision, sound: !refuses, at, flaw: refuses ? reason : null });
  }
  opinions.sort((left, right) => left.at.localeCompare(right.at));
  return [...new Map(opinions.map((opinion) => [opinion.revision, opinion])).values()];
}

/** Unlike reading a run, this does not count as its agent having collected a decision. */
export async function listDecidedPlans(ctx: Ctx, input: ProjectPage) {
  const { app } = ctx;
  const page = await findRunsBehind(ctx, {
    ...input,
    figure: "decided",
    limit: Math.min(input.limit, MOST_RUNS),
  });
  const items: LabelledPlan[] = [];
  for (const id of page.items) {
    const state = (await loadRun(app.db, id))?.state;
    if (!state) continue;
    for (const { revision, sound, flaw } of await opinionsOn(app, state)) {
      const material = await materialOf(app, state, revision);
      const label = sound ? "sound" : "flawed";
      items.push({ ...material, name: `${id} revision ${revision}`, label, kind: null, flaw });
    }
  }
  return { items, next_cursor: page.next_cursor };
}
