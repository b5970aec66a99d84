import type { App } from "@/server/engine/app";
import type { Ctx } from "@/server/engine/calls/caller";
import { openRun } from "@/server/engine/open-run";
import { progressOf } from "@/server/protocol/run/progress";
import type { Run } from "@/server/protocol/run/state";
import type { Copies } from "./wire";

const MOST_COPIES = 100;

/**
 * The runs that hold something of this one, also by way of each other. Each is a record of its own, and may be
 * signed, so a purge names them and deletes none unasked.
 */
export async function copiesOf({ db }: App, projectId: string, id: string): Promise<Copies> {
  const rows = await db.query<{ head: string }>({
    text: `WITH RECURSIVE holders(id) AS (
        SELECT $1::uuid UNION SELECT run_id FROM copies JOIN holders ON source_id = holders.id
      ) SELECT head FROM holders JOIN runs USING (id) WHERE id <> $1 AND project_id = $2 ORDER BY id LIMIT ${MOST_COPIES}`,
    values: [id, projectId],
  });
  return rows
    .map(({ head }): Run => JSON.parse(head))
    .map((run) => ({ id: run.id, title: run.title, progress: progressOf(run).progress }));
}

export async function listCopies(ctx: Ctx, { id }: { id: string }) {
  const { run } = (await openRun(ctx, id)).state;
  return { items: await copiesOf(ctx.app, run.project_id, id) };
}
