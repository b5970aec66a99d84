import { VERSION } from "@/local/package-root";
import { type Ctx, projectOf } from "@/server/engine/calls/caller";
import { hasAdmin } from "@/server/features/accounts/people";

export async function getStatus(ctx: Ctx) {
  const { app } = ctx;
  const { id, name } = await app.access.project(projectOf(ctx));
  return {
    version: VERSION,
    database: app.db.kind,
    url: app.url,
    project: { id, name },
    has_admin: await hasAdmin(app),
    worker: app.env.COUNTERSIGN_WORKER,
    reviewers: app.models.reviewers,
  };
}
