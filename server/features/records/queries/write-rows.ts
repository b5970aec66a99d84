import type { Reader } from "@/server/db/backend";
import type { Writer } from "@/server/db/database";
import { Sql } from "@/server/db/sql";
import type { Project } from "@/server/engine/store/access";
import { ProjectSettings } from "@/server/protocol/settings";

const RUN_TABLES = ["traces", "context_items", "bodies", "events"];
const ROWS_AT_ONCE = 5000;

/** A part of the commit, for a run whose own row is not there yet. Until it is, nothing shows these rows. */
export async function stage(db: Writer, runId: string, part: (sql: Sql) => string): Promise<void> {
  db.assertWritable();
  const sql = new Sql();
  await db.query(sql.statement(`WITH head AS (SELECT ${sql.bind(runId, "uuid")} AS id) ${part(sql)}`));
}

/** The log goes last, so that whatever a crash leaves can still be found by it. */
export async function discardStaged(db: Reader, runId: string): Promise<void> {
  for (const table of RUN_TABLES) {
    const order = table === "events" ? "ORDER BY sequence DESC" : "";
    const text = `WITH gone AS (DELETE FROM ${table} WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM ${table} WHERE run_id = $1 AND NOT EXISTS (SELECT FROM runs WHERE id = $1)
        ${order} LIMIT ${ROWS_AT_ONCE})) RETURNING 1)
      SELECT FROM gone LIMIT 1`;
    while ((await db.query({ text, values: [runId] })).length > 0);
  }
}

export type WrongRows = { traces: number[]; context_items: string[]; inbox_items: string[] };

/** Clears the way for rebuilt rows, unless the log has grown past `sequence`. */
export async function deleteWrongRows(db: Reader, runId: string, sequence: number, wrong: WrongRows) {
  const unmoved = "run_id = $1 AND NOT EXISTS (SELECT FROM events WHERE run_id = $1 AND sequence > $2)";
  await db.query({
    text: `WITH a AS (DELETE FROM traces WHERE ${unmoved} AND number = ANY($3::int[])),
        b AS (DELETE FROM context_items WHERE ${unmoved} AND ref_id = ANY($4::text[]))
      DELETE FROM inbox_items WHERE ${unmoved} AND id = ANY($5::text[])`,
    values: [runId, sequence, wrong.traces, wrong.context_items, wrong.inbox_items],
  });
}

/** The columns of a run's row that no commit changes. */
export async function resetOrigin(
  db: Reader,
  runId: string,
  columns: Record<string, unknown>,
): Promise<void> {
  const assignments = Object.keys(columns).map((name, index) => `${name} = $${index + 2}`);
  await db.query({
    text: `UPDATE runs SET ${assignments.join(", ")} WHERE id = $1`,
    values: [runId, ...Object.values(columns)],
  });
}

/** Oldest first. */
export async function readProjects(db: Reader): Promise<Project[]> {
  const rows = await db.query<Omit<Project, "settings"> & { settings: string }>({
    text: `SELECT id, name, settings, (
        SELECT coalesce(json_agg(json_build_object('id', users.id, 'name', users.name, 'email', email, 'role', role)
          ORDER BY memberships.created_at), '[]')
        FROM memberships JOIN users ON users.id = user_id WHERE project_id = projects.id) AS members
      FROM projects ORDER BY id`,
  });
  return rows.map((row) => ({ ...row, settings: ProjectSettings.parse(JSON.parse(row.settings)) }));
}
