import type { Run } from "@/server/protocol/run/state";
import type { ListRunsInput } from "@/server/protocol/wire/run-inputs";
import type { Database } from "./database";
import { externalHash } from "./runs";
import type { Listed, Stretch } from "./search";
import { Sql } from "./sql";

export type RunQuery = Pick<ListRunsInput, "status" | "scope" | "waiting_on" | "external_id"> &
  Stretch & { projectIds: string[] };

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

export async function listRuns(db: Database, query: RunQuery): Promise<Run[]> {
  return (await scan<{ head: string }>(db, "head", query)).map(({ head }) => JSON.parse(head));
}

export function listRunIds(db: Database, query: RunQuery): Promise<Listed[]> {
  return scan(db, "id AS run_id", query);
}
