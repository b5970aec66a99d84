import type { Database } from "@/server/db/database";
import type { Transaction } from "@/server/db/locks";
import { DEADLINE_MS } from "@/server/db/pool";
import { Sql } from "@/server/db/sql";
import type { DatedCell } from "@/server/features/insights/counting/report";
import { addTo, type Cell } from "@/server/features/insights/wire/counts";
import { monthStart, type Span } from "@/server/features/insights/wire/period";

type Total = DatedCell & { project_id: string; monthly: boolean };
type Row = Omit<Total, "counts"> & { counts: string };

const KEY = "project_id, monthly, day, author, reviewer";
const keyOf = (total: Omit<Total, "counts">) =>
  [total.project_id, total.monthly, total.day, total.author, total.reviewer].join("\0");

/** One change to tallies and totals runs at a time, across replicas, so that the totals are always their sum. */
export function changeTotals<T>(db: Database, write: (tx: Transaction) => Promise<T>): Promise<T> {
  return db.prisma.$transaction(
    async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock('totals'::regclass::oid::bigint)`;
      return write(tx);
    },
    { maxWait: DEADLINE_MS, timeout: DEADLINE_MS },
  );
}

/** Gathers differences, and then applies them to their days and months. */
export class Differences {
  private readonly totals = new Map<string, Total>();

  add(project_id: string, day: string, cells: Cell[], sign: 1 | -1): void {
    for (const { author, reviewer, counts } of cells) {
      for (const monthly of [false, true]) {
        const blank = {
          project_id,
          monthly,
          day: monthly ? monthStart(day) : day,
          author,
          reviewer,
          counts: {},
        };
        const key = keyOf(blank);
        const total = this.totals.get(key) ?? blank;
        this.totals.set(key, total);
        addTo(total.counts, counts, sign);
      }
    }
  }

  /** A total that comes to nothing is deleted, so no name outlives the last run that had it. */
  async apply(tx: Transaction): Promise<void> {
    if (this.totals.size === 0) return;
    const read = new Sql();
    const stored = await tx.$queryRawUnsafe<Row[]>(
      `SELECT total.* FROM ${this.table(read)}, LATERAL (SELECT * FROM totals WHERE (${KEY}) =
        (new.project_id, new.monthly, new.day, new.author, new.reviewer) LIMIT 1) AS total`,
      ...read.values,
    );
    for (const row of stored) addTo(this.totals.get(keyOf(row))?.counts ?? {}, JSON.parse(row.counts));
    const write = new Sql();
    await tx.$executeRawUnsafe(
      `WITH given AS (SELECT * FROM ${this.table(write)}),
       emptied AS (DELETE FROM totals WHERE (${KEY}) IN (SELECT ${KEY} FROM given WHERE counts = '{}'))
       INSERT INTO totals (${KEY}, counts) SELECT * FROM given WHERE counts <> '{}'
       ON CONFLICT (${KEY}) DO UPDATE SET counts = excluded.counts`,
      ...write.values,
    );
  }

  private table(sql: Sql): string {
    return sql.table([...this.totals.values()], {
      project_id: ["uuid", (total) => total.project_id],
      monthly: ["boolean", (total) => total.monthly],
      day: ["text", (total) => total.day],
      author: ["text", (total) => total.author],
      reviewer: ["text", (total) => total.reviewer],
      counts: ["text", (total) => JSON.stringify(total.counts)],
    });
  }
}

export async function loadTotals(tx: Transaction, project_id: string, spans: Span[]): Promise<DatedCell[]> {
  const rows = await tx.total.findMany({
    where: {
      OR: spans.map(({ monthly, from, to }) => ({ project_id, monthly, day: { gte: from, lte: to } })),
    },
    select: { day: true, author: true, reviewer: true, counts: true },
  });
  return rows.map((row) => ({ ...row, counts: JSON.parse(row.counts) }));
}

export type PurgedDay = { project_id: string; day: string; purges: number };

/** The days that have lost a run since they were last added up. A tombstone's id says when its run began. */
export function findPurgedDays(db: Database): Promise<PurgedDay[]> {
  return db.query({
    text: `SELECT project_id, day, count(*)::int AS purges FROM tombstones, LATERAL (
        SELECT to_char(date '1970-01-01' + (('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint / 86400000)::int,
          'YYYY-MM-DD') AS day) AS began
      GROUP BY project_id, day EXCEPT SELECT project_id, day, purges FROM recounts`,
  });
}
