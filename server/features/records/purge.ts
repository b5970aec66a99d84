import type { Transaction } from "@/server/db/locks";
import { storable } from "@/server/db/sql";
import { authorizeProject, type Ctx, notFound, type Person } from "@/server/engine/calls/caller";
import { once } from "@/server/engine/calls/once";
import { withLock } from "@/server/engine/lock";
import { recordAudit } from "@/server/features/team/audit-log";
import { isUuid } from "@/server/protocol/ids";
import { getTombstone, loadTombstone } from "./tombstone";

/** Answers once every row is gone. Purging a run again answers with the first tombstone. */
export async function purgeRun(ctx: Ctx<Person>, { id, reason }: { id: string; reason: string }) {
  const { app, caller } = ctx;
  const run = isUuid(id)
    ? await app.db.prisma.run.findUnique({ where: { id }, select: { project_id: true } })
    : null;
  const project_id = (run ?? (await loadTombstone(app, id)))?.project_id;
  if (!project_id) throw notFound("run");
  authorizeProject(ctx, project_id, "run");

  await withLock(id, async () => {
    const sequence = await once(ctx, async (tx) => {
      const last = await deleteRunHead(tx, id);
      if (last === null) return null;
      await deleteRunRows(tx, id);
      const by = { actor_id: caller.id, actor_name: caller.name };
      await tx.tombstone.create({
        data: { id, project_id, ...by, purged_at: new Date(), reason: storable(reason), finished: false },
      });
      await recordAudit(tx, [project_id], caller, {
        action: "run_purged",
        target: id,
        detail: `purged a run: ${reason}`,
      });
      return last;
    });
    app.changes.signal("purge");
    // Waiting agents and open pages read the run again, and learn that it is gone.
    if (sequence !== null)
      app.changes.publish({ run_id: id, project_id, sequence: sequence + 1, inbox: true, traces: null });
  });
  await finishPurges(app.db.prisma);
  return getTombstone(ctx, { id });
}

/** Small enough that other calls get the embedded database's one connection in between. */
const ROWS_AT_ONCE = 5000;

/** Read from the catalogue, so that a table added later is purged without anyone thinking of it. */
function tablesWithRunId(tx: Transaction) {
  return tx.$queryRaw<{ name: string; type: string }[]>`
    SELECT attrelid::regclass::text AS name, format_type(atttypid, NULL) AS type
    FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE attname = 'run_id' AND relkind = 'r'
      AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'runs'::regclass)`;
}

/**
 * The run's own row goes first: every commit is guarded by it, so none can add to the run afterwards.
 * Returns the run's last sequence, or null if it is gone already.
 */
async function deleteRunHead(tx: Transaction, runId: string): Promise<number | null> {
  const [head] = await tx.$queryRaw<
    { sequence: number }[]
  >`DELETE FROM runs WHERE id = ${runId}::uuid RETURNING sequence`;
  await tx.$executeRaw`DELETE FROM pgboss.job WHERE singleton_key = ${runId}`;
  return head?.sequence ?? null;
}

/** Deletes one batch from each table, which for most runs is everything. Returns true once it finds nothing. */
async function deleteRunRows(tx: Transaction, runId: string): Promise<boolean> {
  let finished = true;
  for (const { name, type } of await tablesWithRunId(tx)) {
    // The delete passes over a row that changes under it, so only finding none proves that none is left.
    const found = await tx.$queryRawUnsafe<unknown[]>(
      `WITH found AS (SELECT ctid FROM ${name} WHERE run_id = $1::text::${type} LIMIT ${ROWS_AT_ONCE}),
         deleted AS (DELETE FROM ${name} WHERE ctid = ANY(ARRAY(SELECT ctid FROM found)))
       SELECT true AS found FROM found LIMIT 1`,
      runId,
    );
    finished &&= found.length === 0;
  }
  return finished;
}

/** Deletes what is left of purged runs: the rest of a large one, also after a crash. */
export async function finishPurges(prisma: Transaction): Promise<void> {
  for (const { id } of await prisma.tombstone.findMany({ where: { finished: false } })) {
    for (let finished = false; !finished; ) finished = await deleteRunRows(prisma, id);
    await prisma.tombstone.update({ where: { id }, data: { finished: true } });
  }
}
