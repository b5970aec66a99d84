import { isUuid } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import { type App, admitToProject, type Ctx, notFound } from "@/server/services/context";

export async function loadTombstone(app: App, id: string) {
  return isUuid(id) ? app.db.prisma.tombstone.findUnique({ where: { id } }) : null;
}

export async function getTombstone(ctx: Ctx, { id }: { id: string }) {
  const tombstone = await loadTombstone(ctx.app, id);
  if (!tombstone) throw notFound("run");
  const { project_id, purged_at, actor_id, actor_name, reason } = tombstone;
  admitToProject({ ...ctx, role: "viewer" }, project_id, "run");
  return {
    run_id: id,
    project_id,
    reason,
    purged_at: purged_at.toISOString(),
    purged_by: { id: actor_id, name: actor_name },
  };
}

/** Refuses a call about a run that is not there. Who purged it and why is told only within its project. */
export async function refuseMissingRun(app: App, id: string, ctx?: Ctx): Promise<never> {
  if (ctx) {
    const { purged_by, purged_at, reason } = await getTombstone(ctx, { id });
    throw new Refusal(
      "not_found",
      `${purged_by.name} purged this run at ${purged_at}. The reason: ${reason}`,
    );
  }
  if (!(await loadTombstone(app, id))) throw notFound("run");
  throw new Refusal(
    "not_found",
    `This run was purged. GET /runs/${id}/tombstone says by whom, when and why.`,
  );
}
