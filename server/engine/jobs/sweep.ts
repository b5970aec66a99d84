import { log } from "@/server/log";

const BATCH = 200;
const LONGEST_SWEEP_MS = 2000;

type DueRows<Row> = {
  /** The longest overdue first. */
  findDue(limit: number): Promise<Row[]>;
  /** Rows with the same key are dealt with by handling one. */
  keyOf(row: Row): string;
  handle(row: Row): Promise<unknown>;
};

/** Deals with what time has made due. A row that fails stays first in line, so it must hold up no other. */
export async function sweep<Row>({ findDue, keyOf, handle }: DueRows<Row>): Promise<void> {
  const until = performance.now() + LONGEST_SWEEP_MS;
  const failures = new Map<string, unknown>();
  for (let limit = BATCH; performance.now() < until; ) {
    const due = await findDue(limit);
    for (const [key, row] of new Map(due.map((row) => [keyOf(row), row]))) {
      if (!failures.has(key)) await handle(row).catch((error) => failures.set(key, error));
    }
    if (due.length < limit) break;
    limit = BATCH + due.filter((row) => failures.has(keyOf(row))).length;
  }
  const [first] = failures;
  if (first)
    log.warn(
      { err: first[1], id: first[0], count: failures.size },
      "Could not act on a deadline, and will try again",
    );
}
