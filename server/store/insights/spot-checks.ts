import { MOST_COUNTED } from "@/server/protocol/wire/inbox";
import type { Database } from "@/server/store/database";

/** The newest first, by one index scan a project. */
export function listOpenChecks(db: Database, projectIds: string[], before: string | null, limit: number) {
  return db.query<{ id: string }>({
    text: `SELECT id FROM unnest($1::uuid[]) AS project(project), LATERAL (
        SELECT id FROM spot_checks WHERE project_id = project AND answer IS NULL AND ($2::uuid IS NULL OR id < $2)
        ORDER BY id DESC LIMIT $3) AS open ORDER BY id DESC LIMIT $3`,
    values: [projectIds, before, limit],
  });
}

export async function countOpenChecks(db: Database, projectIds: string[]): Promise<number> {
  return (await listOpenChecks(db, projectIds, null, MOST_COUNTED)).length;
}
