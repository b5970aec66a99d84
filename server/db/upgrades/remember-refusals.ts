import type { Reader } from "@/server/db/backend";
import { unpackValue } from "@/server/db/packing";
import { bytes, Sql } from "@/server/db/sql";
import { log } from "@/server/log";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { MASK } from "@/server/protocol/review/mask";
import { fingerprintOf, fingerprintOfSurroundings, refusalKey } from "@/server/protocol/run/fingerprint";
import type { BodyRef, Round } from "@/server/protocol/run/records";
import { type RefusalChange, refusalChanges } from "@/server/protocol/run/refusals";
import { NO_PLAN, type PlanHistory, type Run } from "@/server/protocol/run/state";
import type { Plan } from "@/server/protocol/text";

const RUNS_AT_ONCE = 200;

type RunRow = { id: string; head: string; plan: Buffer; settings: string };
type Entry = RefusalChange & { key: string; run_id: string };
type Read = <T>(ref: BodyRef) => Promise<T>;

/** Fills the new table from the runs of format 1, which kept their refusals to themselves. */
export async function rememberRefusals(db: Reader): Promise<void> {
  await db.query({ text: "CREATE TEMPORARY TABLE entries (LIKE refusals, effect text) ON COMMIT DROP" });
  for (let after = "00000000-0000-0000-0000-000000000000"; ; ) {
    const runs = await db.query<RunRow>({
      text: `SELECT runs.id, head, plan, settings FROM runs JOIN projects ON projects.id = project_id
        WHERE runs.id > $1 ORDER BY runs.id LIMIT ${RUNS_AT_ONCE}`,
      values: [after],
    });
    if (runs.length === 0) break;
    const entries: Entry[] = [];
    for (const row of runs) {
      entries.push(...(await entriesOf(db, row)));
      after = row.id;
    }
    await insertEntries(db, entries);
  }
  // A person's refusal stands unless a person approved the text later, in whichever run.
  await db.query({
    text: `INSERT INTO refusals (key, run_id, position, created_at)
      SELECT DISTINCT ON (key, run_id) key, run_id, position, created_at FROM entries
      LEFT JOIN (SELECT key, max(created_at) AS at FROM entries WHERE effect = 'lift' GROUP BY key) AS lifted USING (key)
      WHERE effect = 'make' AND (lifted.at IS NULL OR lifted.at <= created_at)
      ORDER BY key, run_id, created_at DESC`,
  });
}

async function insertEntries(db: Reader, entries: Entry[]): Promise<void> {
  const sql = new Sql();
  const table = sql.table(entries, {
    key: ["bytea", ({ key }) => bytes(key)],
    run_id: ["uuid", ({ run_id }) => run_id],
    position: ["int", ({ position }) => position],
    created_at: ["timestamptz", ({ at }) => at],
    effect: ["text", ({ effect }) => effect],
  });
  await db.query({
    text: `INSERT INTO entries (key, run_id, position, created_at, effect) SELECT * FROM ${table}`,
    values: sql.values,
  });
}

/** A damaged run, which `verify` names, must not keep the others from opening. */
async function entriesOf(db: Reader, row: RunRow): Promise<Entry[]> {
  const read: Read = async (ref) => {
    const text = "SELECT content FROM bodies WHERE run_id = $1 AND hash = $2";
    const [body] = await db.query<{ content: Buffer }>({ text, values: [row.id, bytes(ref)] });
    if (!body) throw new Error(`Body ${ref} is missing.`);
    return unpackValue(body.content);
  };
  const entries: Entry[] = [];
  try {
    const run: Run = JSON.parse(row.head);
    // Anyone can write the file of an import.
    if (run.imported) return [];
    const plan = unpackValue<PlanHistory>(row.plan);
    for (const change of refusalChanges(NO_PLAN, plan)) {
      const { body, attachments } = change.revision;
      const round = change.by === "model" ? plan.rounds[change.position] : undefined;
      const surroundings =
        round &&
        fingerprintOfSurroundings({
          anchor: run.anchor && fingerprintOf(await read<RootTaskAnchor>(run.anchor)),
          conventions: fingerprintOf(await conventionsOf(round, read, row.settings)),
          attachments: await Promise.all(
            attachments.map(async ({ name, body }) => ({
              name,
              content: fingerprintOf(await read<string>(body)),
            })),
          ),
        });
      const key = refusalKey(run.project_id, fingerprintOf(await read<Plan>(body)), surroundings);
      entries.push({ ...change, key, run_id: row.id });
    }
  } catch (error) {
    log.warn({ err: error, run_id: row.id }, "Could not read all of a run's refusals");
  }
  return entries;
}

/** From the round's prompt. Where a credential in them was masked there, today's are the best that is known. */
async function conventionsOf({ saw, transcript }: Round, read: Read, settings: string): Promise<string> {
  if (!saw.conventions) return "";
  const { prompt } = await read<{ prompt: (string | { body: BodyRef })[] }>(transcript);
  const opening = prompt.findIndex(
    (part) => typeof part === "string" && part.endsWith(" BEGIN conventions>>>\n"),
  );
  const part = (opening >= 0 && prompt[opening + 1]) || "";
  const seen = typeof part === "string" ? part : await read<string>(part.body);
  return seen.includes(MASK) ? (JSON.parse(settings).conventions ?? "") : seen;
}
