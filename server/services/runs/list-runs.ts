import { isUuid } from "@/server/protocol/ids";
import type { ListRunsInput } from "@/server/protocol/wire/run-inputs";
import { type Ctx, projectsOf } from "@/server/services/context";
import { checkCursor, toPage } from "@/server/services/page";
import { findListed } from "@/server/services/search/find";
import * as store from "@/server/store/list-runs";
import { runSummary } from "./view-run";

export async function listRuns(ctx: Ctx, input: ListRunsInput) {
  const { app } = ctx;
  const filter = { ...input, projectIds: projectsOf(ctx, input.project_id) };
  const page = { after: checkCursor(input.cursor, isUuid), limit: input.limit + 1 };
  const found = input.search
    ? await findListed(app, input.search, page, (stretch) =>
        store.listRunIds(app.db, { ...filter, ...stretch }),
      )
    : undefined;
  const runs = await store.listRuns(app.db, { ...filter, ...page, runIds: found?.map(({ id }) => id) });
  return toPage(
    runs,
    input.limit,
    (run) => runSummary(app, run),
    (run) => run.id,
  );
}
