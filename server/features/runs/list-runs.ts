import type { Database } from "@/server/db/database";
import { indexable, repositoryName } from "@/server/db/list-columns";
import { Sql } from "@/server/db/sql";
import { type Ctx, projectsOf } from "@/server/engine/calls/caller";
import { checkCursor, toPage } from "@/server/engine/calls/page";
import { externalHash } from "@/server/engine/store/runs";
import { findListed } from "@/server/features/search/find";
import type { Listed, PageWindow } from "@/server/features/search/queries";
import { isUuid } from "@/server/protocol/ids";
import { Progress } from "@/server/protocol/run/progress";
import type { Run } from "@/server/protocol/run/state";
import { runSummary } from "./view-run";
import type { ListRunsInput } from "./wire";

type RunQuery = Omit<ListRunsInput, "cursor" | "limit" | "search"> & PageWindow & { projectIds: string[] };

/**
 * Newest first. Ids are ordered by time, so the last one is the cursor. It makes one index scan for each project
 * and each wanted status or progress: `= ANY(…)` would sort every run that matches.
 */
function scan<Row>(db: Database, columns: string, query: RunQuery): Promise<Row[]> {
  const sql = new Sql();
  // `waiting_on` and `planning` would cost every review an index. But only a run that has not ended has them.
  const isOpen = (query.waiting_on ?? "nobody") !== "nobody" || query.progress === "planning";
  const statuses = query.status ? [query.status] : isOpen && ["active", "parked"];
  const byPlace = Boolean(query.repository ?? query.branch);
  const byProgress = byPlace || (query.progress ?? "planning") !== "planning";
  const wanted = byProgress ? (query.progress ? [query.progress] : Progress.options) : statuses;
  const column = wanted && (byProgress ? "progress" : "status");
  const conditions = [
    "project_id = project",
    query.after && `id < ${sql.bind(query.after, "uuid")}`,
    query.runIds && `id = ANY(${sql.bind(query.runIds, "uuid[]")})`,
    query.repository && `repository = ${sql.bind(repositoryName(query.repository), "text")}`,
    query.branch && `branch = ${sql.bind(indexable(query.branch), "text")}`,
    // Given `= wanted`, the planner may walk all runs by id, in the belief that most of them match.
    column && `${column} BETWEEN wanted AND wanted`,
    byProgress ? !byPlace && "progress <> 'planning'" : query.progress && "progress = 'planning'",
    byProgress && statuses && `status = ANY(${sql.bind(statuses, "text[]")})`,
    query.scope && `scope = ${sql.bind(query.scope, "text")}`,
    query.waiting_on && `waiting_on = ${sql.bind(query.waiting_on, "text")}`,
    query.external_id && `external_hash = ${sql.bind(externalHash(query.external_id), "bytea")}`,
  ].filter(Boolean);
  const limit = sql.bind(query.limit, "int");
  // A limit that the planner cannot read makes it walk the index, not sort what it takes to be a few rows.
  const order = column ? `${column} DESC, id DESC LIMIT (SELECT ${limit})` : `id DESC LIMIT ${limit}`;
  return db.query<Row>({
    values: sql.values,
    text: `SELECT newest.* FROM unnest(${sql.bind(query.projectIds, "uuid[]")}) AS project(project),
      ${wanted ? `unnest(${sql.bind(wanted, "text[]")}) AS wanted(wanted),` : ""}
      LATERAL (SELECT id, ${columns} FROM runs WHERE ${conditions.join(" AND ")} ORDER BY ${order}) AS newest
      ORDER BY id DESC LIMIT ${limit}`,
  });
}

export async function listRuns(ctx: Ctx, input: ListRunsInput) {
  const { app } = ctx;
  const filter = { ...input, projectIds: projectsOf(ctx, input.project_id) };
  const page = { after: checkCursor(input.cursor, isUuid), limit: input.limit + 1 };
  const found = input.search
    ? await findListed(app, input.search, page, (window) =>
        scan<Listed>(app.db, "id AS run_id", { ...filter, ...window }),
      )
    : undefined;
  const runIds = found?.map(({ id }) => id);
  const rows = await scan<{ head: string }>(app.db, "head", { ...filter, ...page, runIds });
  const runs = rows.map(({ head }): Run => JSON.parse(head));
  return toPage(
    runs,
    input.limit,
    (run) => runSummary(app, run),
    (run) => run.id,
  );
}
