import type { Database } from "./database";

/** Tables with a row for each run, written after the commit, whose `sequence` says how current it is. */
export type Follower = "search_entries" | "tallies";

/** Compares `limit` runs before the one named with their rows. `last` is null once the oldest has been seen. */
export async function compareRuns(db: Database, table: Follower, before: string | null, limit: number) {
  // Not prepared: a plan made while the tables were small would go on scanning them.
  const [{ last = null, stale = [] } = {}] = await db.query<{ last: string | null; stale: string[] }>({
    text: `SELECT CASE WHEN count(*) = $2::int THEN min(id::text) END AS last,
        coalesce(array_agg(id::text ORDER BY id) FILTER (WHERE entry.sequence IS DISTINCT FROM runs.sequence), '{}') AS stale
      FROM (SELECT id, sequence FROM runs WHERE $1::uuid IS NULL OR id < $1 ORDER BY id DESC LIMIT $2::int) AS runs
      LEFT JOIN LATERAL (SELECT sequence FROM ${table} WHERE run_id = runs.id LIMIT 1) AS entry ON true`,
    values: [before, limit],
  });
  return { last, stale };
}
