import { storable } from "@/server/db/sql";
import { type Ctx, projectsOf } from "@/server/engine/calls/caller";
import { toPage } from "@/server/engine/calls/page";
import type { ListRepositoriesInput } from "./wire";

/** It steps through the index from one name to the next. DISTINCT would read every run. */
const NAMES = `WITH RECURSIVE names(project, name, place) AS (
    SELECT unnest($1::uuid[]), $2::text, 0
    UNION ALL
    SELECT project, (SELECT min(repository) FROM runs WHERE project_id = project AND repository > name), place + 1
    FROM names WHERE name IS NOT NULL AND place < $3::int
  ) SELECT DISTINCT name FROM names WHERE place > 0 AND name IS NOT NULL ORDER BY name LIMIT $3::int`;

export async function listRepositories(ctx: Ctx, { project_id, cursor, limit }: ListRepositoriesInput) {
  const values = [projectsOf(ctx, project_id), storable(cursor ?? ""), limit + 1];
  const rows = await ctx.app.db.query<{ name: string }>({ text: NAMES, values });
  return toPage(
    rows,
    limit,
    (row) => row,
    ({ name }) => name,
  );
}
