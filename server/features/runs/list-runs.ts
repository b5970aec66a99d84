import type { Database } from "@/server/db/database";
import { Sql } from "@/server/db/sql";
import { type Ctx, projectsOf } from "@/server/engine/calls/caller";
import { checkCursor, toPage } from "@/server/engine/calls/page";
import { externalHash } from "@/server/engine/store/runs";
import { findListed } from "@/server/features/search/find";
import type { Listed, PageWindow } from "@/server/features/search/queries";
import { isUuid } from "@/server/protocol/ids";
import type { Run } from "@/server/protocol/run/state";
import { runSummary } from "./view-run";
import type { ListRunsInput } from "./wire";

type RunQuery = Pick<ListRunsInput, "status" | "scope" | "waiting_on" | "external_id"> &
  PageWindow & { projectIds: string[] };

/** Newest first. Ids are ordered by time, so the last one is the cursor. */
function scan<Row>(db: Database, columns: string, query: RunQuery): Promise<Row[]> {
  const sql = new Sql();
  // `waiting_on` changes too often for an index, but only a run that has not ended waits on anyone.
  const waits = query.waiting_on && query.waiting_on !== "nobody";
  const statuses = query.status ? [query.status] : waits && ["active", "parked"];
  const conditions = [
    "project_id = project",
    query.after && `id < ${sql.bind(query.after, "uuid")}`,
    query.runIds && `id = ANY(${sql.bind(query.runIds, "uuid[]")})`,
    statuses && "status = wanted",
    query.scope && `scope = ${sql.bind(query.scope, "text")}`,
    query.waiting_on && `waiting_on = ${sql.bind(query.waiting_on, "text")}`,
    query.external_id && `external_hash = ${sql.bind(externalHash(query.external_id), "bytea")}`,
  ].filter(Boolean);
  const order = `ORDER BY id DESC LIMIT ${sql.bind(query.limit, "int")}`;
  // One index scan for each project and status: `project_id = ANY(…)` would sort every run that matches.
  return db.query<Row>({
    values: sql.values,
    text: `SELECT newest.* FROM unnest(${sql.bind(query.projectIds, "uuid[]")}) AS project(project),
      ${statuses ? `unnest(${sql.bind(statuses, "text[]")}) AS wanted(wanted),` : ""}
      LATERAL (SELECT id, ${columns} FROM runs WHERE ${conditions.join(" AND ")} ${order}) AS newest ${order}`,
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
