import type { Run } from "@/server/protocol/run/state";
import type { ListRunsInput } from "@/server/protocol/wire/run-inputs";
import type { Database } from "./database";
import { externalHash } from "./runs";
import { Sql } from "./sql";

/** Newest first. Ids are ordered by time, so the last one is the cursor. */
export async function listRuns(db: Database, projectIds: string[], filter: ListRunsInput): Promise<Run[]> {
  const sql = new Sql();
  const conditions = [
    filter.cursor && `id < ${sql.bind(filter.cursor, "uuid")}`,
    filter.status && `status = ${sql.bind(filter.status, "text")}`,
    filter.scope && `scope = ${sql.bind(filter.scope, "text")}`,
    filter.waiting_on && `waiting_on = ${sql.bind(filter.waiting_on, "text")}`,
    filter.external_id && `external_hash = ${sql.bind(externalHash(filter.external_id), "bytea")}`,
  ].filter(Boolean);
  const limit = sql.bind(filter.limit + 1, "int");
  // One index scan a project: `project_id = ANY(…)` would sort every run that matches.
  const rows = await db.query<{ head: string }>({
    values: sql.values,
    text: `SELECT head FROM unnest(${sql.bind(projectIds, "uuid[]")}) AS project(project), LATERAL (
             SELECT id, head FROM runs WHERE ${["project_id = project", ...conditions].join(" AND ")}
             ORDER BY id DESC LIMIT ${limit}
           ) AS newest ORDER BY id DESC LIMIT ${limit}`,
  });
  return rows.map(({ head }) => JSON.parse(head));
}
