import type { Reader } from "@/server/db/backend";
import { listColumns } from "@/server/db/list-columns";
import { Sql } from "@/server/db/sql";
import { log } from "@/server/log";
import type { Run } from "@/server/protocol/run/state";

const RUNS_AT_ONCE = 1000;

type Row = { id: string; head: string };

/** Gives the runs of format 1 the columns that lists filter by, and notes which of them are imported copies. */
export async function fillLists(db: Reader): Promise<void> {
  for (let after: string | undefined = "00000000-0000-0000-0000-000000000000"; after; ) {
    const rows: Row[] = await db.query<Row>({
      text: `SELECT id, head FROM runs WHERE id > $1 ORDER BY id LIMIT ${RUNS_AT_ONCE}`,
      values: [after],
    });
    const sql = new Sql();
    const table = sql.table(rows.flatMap(columnsOf), {
      id: ["uuid", ({ id }) => id],
      progress: ["text", ({ progress }) => progress],
      repository: ["text", ({ repository }) => repository],
      branch: ["text", ({ branch }) => branch],
      source_id: ["uuid", ({ source_id }) => source_id],
    });
    const range = `runs.id > ${sql.bind(after, "uuid")} AND runs.id <= ${sql.bind(rows.at(-1)?.id ?? after, "uuid")}`;
    await db.query({
      values: sql.values,
      text: `WITH given AS (SELECT * FROM ${table}), imports AS (
          INSERT INTO copies (source_id, run_id) SELECT source_id, id FROM given WHERE source_id IS NOT NULL
        )
        UPDATE runs SET progress = given.progress, repository = given.repository, branch = given.branch
        FROM given WHERE runs.id = given.id AND ${range}`,
    });
    after = rows.at(-1)?.id;
  }
  await db.query({ text: "ANALYZE runs (progress, repository, branch)" });
}

/** A damaged run, which `verify` names, must not keep the others from opening. */
function columnsOf({ id, head }: Row) {
  try {
    const run: Run = JSON.parse(head);
    return [{ id, ...listColumns(run), source_id: run.imported?.id ?? null }];
  } catch (error) {
    log.warn({ err: error, run_id: id }, "Could not read a run for the lists");
    return [];
  }
}
