import type { Transaction } from "./locks";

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
export async function deleteRunHead(tx: Transaction, runId: string): Promise<number | null> {
  const [head] = await tx.$queryRaw<
    { sequence: number }[]
  >`DELETE FROM runs WHERE id = ${runId}::uuid RETURNING sequence`;
  await tx.$executeRaw`DELETE FROM pgboss.job WHERE singleton_key = ${runId}`;
  return head?.sequence ?? null;
}

/** Deletes one batch from each table, which for most runs is everything. Returns true once it finds nothing. */
export async function deleteRunRows(tx: Transaction, runId: string): Promise<boolean> {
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
