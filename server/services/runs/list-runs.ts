import { isUuid } from "@/server/protocol/ids";
import type { ListRunsInput } from "@/server/protocol/wire/run-inputs";
import { type Ctx, projectsOf } from "@/server/services/context";
import { checkCursor, toPage } from "@/server/services/page";
import * as store from "@/server/store/list-runs";
import { runSummary } from "./view-run";

export async function listRuns(ctx: Ctx, input: ListRunsInput) {
  const cursor = checkCursor(input.cursor, isUuid);
  const runs = await store.listRuns(ctx.app.db, projectsOf(ctx, input.project_id), { ...input, cursor });
  return toPage(
    runs,
    input.limit,
    (run) => runSummary(ctx.app, run),
    (run) => run.id,
  );
}
