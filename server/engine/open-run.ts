import { isUuid } from "@/server/protocol/ids";
import { RequestError } from "@/server/protocol/request-error";
import type { App } from "./app";
import { authorizeProject, authorizeRun, type Ctx, notFound } from "./calls/caller";
import { loadRun, type StoredRun } from "./store/runs";

export async function requireRun(app: App, id: string, ctx?: Ctx, traces?: number[]): Promise<StoredRun> {
  const stored = isUuid(id) && (await loadRun(app.db, id, traces));
  return stored || refuseMissingRun(app, id, ctx);
}

/** Why a run is gone is told only to a caller in its project. */
async function refuseMissingRun(app: App, id: string, ctx?: Ctx): Promise<never> {
  for (const feature of app.features) {
    const missing = await feature.explainMissingRun?.(app, id);
    if (!missing) continue;
    if (ctx) authorizeProject({ ...ctx, role: "viewer" }, missing.project_id, "run");
    throw new RequestError("not_found", ctx ? missing.toMembers : missing.toServer);
  }
  throw notFound("run");
}

export async function openRun(ctx: Ctx, id: string): Promise<StoredRun> {
  const stored = await requireRun(ctx.app, id, ctx);
  authorizeRun(ctx, stored.state.run);
  return stored;
}
