import type { Progress, Verified } from "@/local/operator";
import { isUuid, timeOfId } from "@/server/protocol/ids";
import { compareBodies, compareHead, compareItems, compareTree, Differences } from "./compare-rows";
import type { LiveAccess } from "./operator/live-access";
import { allRunIds, readHead } from "./queries/run-rows";
import { discardStaged } from "./queries/write-rows";
import { rebuildRows } from "./rebuild";
import { BrokenLog, CheckedReplay } from "./replay-log";

const MOST_NAMED = 20;
const REBUILDS = 3;
const LONGEST_IMPORT_MS = 3_600_000;

/** Null where there is no run to speak of: it was purged, or is being imported. */
async function compare(db: LiveAccess, id: string, onEvent: () => void) {
  const replay = new CheckedReplay(db, id, onEvent);
  const found = new Differences();
  let repair = () => rebuildRows(db, replay, found);
  const { as_of, head, items, purged } = await readHead(db, id);
  if (!head && (purged || as_of === null)) return null;
  try {
    if (as_of === null) throw new BrokenLog("it has no events");
    await replay.advanceTo(as_of);
    if (replay.state.run.id === id) {
      const ofHead = compareHead(head, replay);
      if (ofHead) found.all.push(ofHead);
      compareItems(items, replay.state, found);
      await compareBodies(db, replay, found);
      await compareTree(db, replay, found);
    } else if (head) {
      found.add("log", "its events are another run's");
    } else {
      if (Date.now() - timeOfId(id) < LONGEST_IMPORT_MS) return null;
      found.add("row", "an import that was cut short left rows behind");
      repair = () => discardStaged(db, id);
    }
  } catch (error) {
    if (!(error instanceof BrokenLog)) throw error;
    found.add("log", error.message);
  }
  const since = found.all.length > 0 ? await readHead(db, id) : null;
  if (since?.purged && !since.head) return null;
  return { differences: found.all, repair, events: replay.state.run.sequence };
}

type Comparison = Awaited<ReturnType<typeof compare>>;

/** True once a fresh comparison finds no wrong row. Nothing is built on a damaged log. */
async function rebuild(db: LiveAccess, id: string, first: Comparison): Promise<boolean> {
  let last = first;
  for (let tries = 0; last?.differences.some(({ kind }) => kind === "row"); tries++) {
    if (tries === REBUILDS || last.differences.some(({ kind }) => kind === "log")) return false;
    await last.repair();
    last = await compare(db, id, () => {});
  }
  return last !== first;
}

/** Holds one run in memory at a time, and takes no lock. */
export async function verifyRuns(
  db: LiveAccess,
  options: { run?: string; rebuild?: boolean },
  progress: Progress,
) {
  const verified: Verified = { runs: 0, events: 0, findings: [] };
  let replayed = 0;
  for await (const id of options.run ? [options.run].filter(isUuid) : allRunIds(db)) {
    const result = await compare(db, id, () => progress({ what: "events checked", done: ++replayed }));
    if (!result) continue;
    verified.runs++;
    verified.events += result.events;
    if (result.differences.length === 0) continue;
    // Damage to the record comes first, so that it is never among those left unnamed.
    const differences = result.differences.toSorted(
      (a, b) => Number(a.kind === "row") - Number(b.kind === "row"),
    );
    verified.findings.push({
      run_id: id,
      differences: differences.slice(0, MOST_NAMED),
      more: Math.max(differences.length - MOST_NAMED, 0),
      rebuilt: Boolean(options.rebuild) && (await rebuild(db, id, result)),
    });
  }
  if (options.run && verified.runs === 0) throw new Error("There is no such run. Check the id.");
  return verified;
}
