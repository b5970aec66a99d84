import type { Reader } from "@/server/db/backend";
import { AS_OF, type BodyRow, BYTES_AT_ONCE } from "@/server/engine/store/read-rows";

export type HeadRow = Record<string, unknown> & {
  sequence: number;
  hash: Buffer;
  head: string;
  plan: Buffer;
};
export type OpenItem = { id: string; project_id: string; trace_id: string | null; reason: string };
export type RunHead = { as_of: number | null; head: HeadRow | null; purged: boolean; items: OpenItem[] };

/** The run's row and its open inbox items, from one snapshot. */
export async function readHead(db: Reader, runId: string): Promise<RunHead> {
  const [row] = await db.query<HeadRow & Omit<RunHead, "head">>({
    text: `SELECT runs.*, ${AS_OF}, EXISTS (SELECT FROM tombstones WHERE id = $1) AS purged,
        (SELECT coalesce(json_agg(item), '[]') FROM (
          SELECT id, project_id, trace_id, reason FROM inbox_items WHERE run_id = $1 AND closed_at IS NULL
        ) AS item) AS items
      FROM (SELECT) AS one LEFT JOIN runs ON runs.id = $1`,
    values: [runId],
  });
  const { as_of = null, purged = false, items = [] } = row ?? {};
  return { as_of, purged, items, head: row?.id ? row : null };
}

/** Every run that has a row or a log. */
export async function* allRunIds(db: Reader): AsyncGenerator<string> {
  const text = `SELECT least(
    (SELECT id FROM runs WHERE id > $1 ORDER BY id LIMIT 1),
    (SELECT run_id FROM events WHERE run_id > $1 ORDER BY run_id LIMIT 1)) AS id`;
  for (let id: string | null = "00000000-0000-0000-0000-000000000000"; ; yield id) {
    const [next]: { id: string | null }[] = await db.query({ text, values: [id] });
    id = next?.id ?? null;
    if (!id) return;
  }
}

/** Reads these bodies of a run, a bounded number of bytes at a time. */
export async function* readBodies(db: Reader, runId: string, hashes: Buffer[]): AsyncGenerator<BodyRow> {
  const text = `SELECT hash, content, place::int FROM (
      SELECT *, sum(octet_length(content)) OVER (ORDER BY place) - octet_length(content) AS bytes_before
      FROM unnest($2::bytea[]) WITH ORDINALITY AS wanted(hash, place),
        LATERAL (SELECT content FROM bodies WHERE run_id = $1 AND hash = wanted.hash LIMIT 1) AS found
    ) AS sized WHERE bytes_before < ${BYTES_AT_ONCE} ORDER BY place`;
  for (let left = hashes; left.length > 0; ) {
    const rows = await db.query<BodyRow & { place: number }>({ text, values: [runId, left] });
    yield* rows;
    left = left.slice(rows.at(-1)?.place ?? left.length);
  }
}
