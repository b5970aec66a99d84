import type { Database } from "@/server/db/database";
import { Sql } from "@/server/db/sql";

/** A part of an ordered list: `limit` rows after the one with the id `after`, of these runs only if given. */
export type PageWindow = { after: string | null; limit: number; runIds?: string[] };
export type Listed = { id: string; run_id: string };

/** Null `words` say that the entry still holds. */
export type Entry = { run_id: string; sequence: number; revision: number; words: string | null };
export type StaleRun = { head: string; plan: Buffer; indexed_revision: number | null };

// None of these statements is prepared: a plan made while the tables were small would go on scanning them.

/** Words hold only letters, marks and digits. A cast, unlike to_tsquery, takes them as they are in any locale. */
function startingWith(...words: string[]): string {
  return words.map((word) => `'${word}':*`).join(" & ");
}

/** For each of these runs, whether it has each word. */
export async function matchWords(db: Database, runIds: string[], words: string[]) {
  const sql = new Sql();
  const tests = words.map((word) => `words @@ ${sql.bind(startingWith(word), "tsquery")}`);
  return db.query<{ run_id: string; has: boolean[] }>({
    values: sql.values,
    text: `SELECT run_id, ARRAY[${tests.join(", ")}] AS has
      FROM search_entries WHERE run_id = ANY(${sql.bind(runIds, "uuid[]")})`,
  });
}

/** Every run with all of `words`. Only `rare` go to the index, where a word costs as much as it is common. */
export async function findRuns(db: Database, rare: string[], words: string[]): Promise<string[]> {
  const rows = await db.query<{ run_id: string }>({
    text: `SELECT run_id FROM search_entries WHERE words @@ $1::tsquery AND ($3 OR ts_match_vq(words, $2::tsquery))`,
    values: [startingWith(...rare), startingWith(...words), rare.length === words.length],
  });
  return rows.map(({ run_id }) => run_id);
}

export function loadStaleRuns(db: Database, ids: string[]): Promise<StaleRun[]> {
  return db.query<StaleRun>({
    text: `SELECT head, plan, entry.revision AS indexed_revision FROM runs
      LEFT JOIN LATERAL (SELECT sequence, revision FROM search_entries WHERE run_id = runs.id LIMIT 1) AS entry ON true
      WHERE id = ANY($1::uuid[]) AND entry.sequence IS DISTINCT FROM runs.sequence`,
    values: [ids],
  });
}

/** The lock keeps the words of a run that is being purged from outliving it; the guards keep the newest. */
export async function saveEntries(db: Database, entries: Entry[]): Promise<void> {
  const sql = new Sql();
  const table = sql.table(entries, {
    run_id: ["uuid", (entry) => entry.run_id],
    sequence: ["int", (entry) => entry.sequence],
    revision: ["int", (entry) => entry.revision],
    words: ["text", (entry) => entry.words],
  });
  await db.query({
    values: sql.values,
    text: `WITH given AS (
        SELECT new.* FROM ${table}, LATERAL (SELECT FROM runs WHERE id = new.run_id FOR KEY SHARE) AS run
      ), confirmed AS (
        UPDATE search_entries AS entry SET sequence = given.sequence FROM given
        WHERE given.words IS NULL AND entry.run_id = given.run_id AND entry.revision = given.revision
      )
      INSERT INTO search_entries AS entry (run_id, sequence, revision, words)
      SELECT run_id, sequence, revision, array_to_tsvector(string_to_array(words, ' ')) FROM given
      WHERE words IS NOT NULL ORDER BY run_id
      ON CONFLICT (run_id) DO UPDATE SET sequence = excluded.sequence, revision = excluded.revision, words = excluded.words
      WHERE entry.sequence < excluded.sequence`,
  });
}

/** New words wait in an unsorted list, which is cheap to add to and which every search has to read whole. */
export async function mergeNewWords(db: Database): Promise<void> {
  await db.query({ text: "SELECT gin_clean_pending_list('search_entries_words_idx')" });
}
