import { VERSION } from "@/local/package-root";
import { type Ctx, personBehind, projectOf } from "@/server/engine/calls/caller";
import { hasAdmin } from "@/server/features/accounts/people";

export async function getStatus(ctx: Ctx) {
  const { app } = ctx;
  const project = await app.access.project(projectOf(ctx));
  return {
    version: VERSION,
    database: app.db.kind,
    url: app.url,
    project: { id: project.id, name: project.name },
    person: personBehind(ctx.caller, project) ?? null,
    has_admin: await hasAdmin(app),
    worker: app.env.COUNTERSIGN_WORKER,
    reviewers: app.models.reviewers,
  };
}
