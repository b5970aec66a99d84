import type { App, MissingRun } from "@/server/engine/app";
import { authorizeProject, type Ctx, notFound } from "@/server/engine/calls/caller";
import { isUuid } from "@/server/protocol/ids";
import { copiesOf } from "./copies";

export async function loadTombstone(app: App, id: string) {
  return isUuid(id) ? app.db.prisma.tombstone.findUnique({ where: { id } }) : null;
}

export async function getTombstone(ctx: Ctx, { id }: { id: string }) {
  const tombstone = await loadTombstone(ctx.app, id);
  if (!tombstone) throw notFound("run");
  const { project_id, purged_at, actor_id, actor_name, reason } = tombstone;
  authorizeProject({ ...ctx, role: "viewer" }, project_id, "run");
  return {
    run_id: id,
    project_id,
    reason,
    purged_at: purged_at.toISOString(),
    purged_by: { id: actor_id, name: actor_name },
    copies: await copiesOf(ctx.app, project_id, id),
  };
}

export async function explainPurge(app: App, id: string): Promise<MissingRun | null> {
  const tombstone = await loadTombstone(app, id);
  if (!tombstone) return null;
  const { project_id, actor_name, purged_at, reason } = tombstone;
  return {
    project_id,
    toMembers: `${actor_name} purged this run at ${purged_at.toISOString()}. The reason: ${reason}`,
    toServer: `This run was purged. GET /runs/${id}/tombstone says by whom, when and why.`,
  };
}
