import type { App } from "@/server/engine/app";
import { isUuid } from "@/server/protocol/ids";
import { indexerOf } from "./index-runs";
import { findRuns, type Listed, matchWords, type PageWindow } from "./queries";
import { wordsToFind } from "./words";

const FIRST_STEP = 100;
const LONGEST_STEP = 1000;
/** Below this share of matches, the index is quicker than reading on. */
const COMMON = 0.04;

/**
 * The rows of a list whose runs match, in the list's order. A common word fills a page from the list's first
 * rows, and a rare one is quick in the index. So this reads along the list while that pays, then asks the index.
 */
export async function findListed(
  app: App,
  search: string,
  wanted: PageWindow,
  list: (window: PageWindow) => Promise<Listed[]>,
): Promise<Listed[]> {
  const among = (runIds: string[]) => runIds.filter((id) => wanted.runIds?.includes(id) ?? true);
  if (isUuid(search)) {
    const named = await list({ ...wanted, runIds: among([search]) });
    if (named.length > 0) return named;
  }
  const words = wordsToFind(search);
  if (words.length === 0) return [];
  // So that a run made a moment ago is found.
  await indexerOf(app).catchUp();

  const found: Listed[] = [];
  for (let { after } = wanted, limit = FIRST_STEP; ; limit = Math.min(limit * 2, LONGEST_STEP)) {
    const rows = await list({ ...wanted, after, limit });
    const runs = await matchWords(
      app.db,
      rows.map(({ run_id }) => run_id),
      words,
    );
    const matching = new Set(runs.flatMap(({ run_id, has }) => (has.includes(false) ? [] : run_id)));
    found.push(...rows.filter(({ run_id }) => matching.has(run_id)));
    if (found.length >= wanted.limit || rows.length < limit) return found.slice(0, wanted.limit);
    after = rows.at(-1)?.id ?? null;
    if (matching.size > runs.length * COMMON) continue;

    const rare = words.filter(
      (_, index) => runs.filter(({ has }) => has[index]).length <= runs.length * COMMON,
    );
    const runIds = among(await findRuns(app.db, rare.length > 0 ? rare : words, words));
    if (runIds.length === 0) return found;
    return [...found, ...(await list({ after, limit: wanted.limit - found.length, runIds }))];
  }
}
