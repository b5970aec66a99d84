import { VERSION } from "@/local/package-root";
import { hasAdmin } from "@/server/services/accounts/people";
import { type App, type Ctx, projectOf } from "@/server/services/context";

export async function isHealthy(app: App): Promise<boolean> {
  return app.db.query({ text: "SELECT 1" }).then(
    () => true,
    () => false,
  );
}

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
