import type { App } from "@/server/engine/app";
import { type Ctx, projectOf } from "@/server/engine/calls/caller";
import {
  type FileChangeRow,
  loadFileChanges,
  refusedKeys,
  versionKey,
} from "@/server/engine/store/file-changes";
import { loadHeads } from "@/server/engine/store/runs";
import { type RunAttempt, readStandings } from "@/server/features/work/read-standing";
import { LIMITS } from "@/server/protocol/limits";
import { caveatsOf } from "@/server/protocol/work/caveats";
import type { Evidence } from "@/server/protocol/work/evidence";
import { signedChecks, standingPasses } from "@/server/protocol/work/signature";
import { checkoutOf, workOf } from "@/server/protocol/work/state";
import { stepsOf } from "@/server/protocol/work/terms";
import type { FoundAttempt, SearchInput, SearchResult } from "./wire";

const MOST_FOR_ONE_VERSION = 200;
const MOST_REFUSALS_OF_ONE_FILE = 20;
/** The files of all the attempts in one answer. */
const MOST_FILES = 200_000;

const nameOf = ({ run_id, attempt }: Pick<FileChangeRow, "run_id" | "attempt">) => `${run_id} ${attempt}`;

/** The names of the attempts that are linked to these versions. Its cost follows the branch, and not the project. */
async function followChains(app: App, results: string[], bases: Set<string>, onward: boolean) {
  const names = new Set<string>();
  let complete = true;
  async function follow(side: "before" | "after", starts: string[]) {
    const seen = new Set([...bases, ...starts]);
    for (let keys = starts; keys.length > 0 && names.size <= LIMITS.foundAttempts; ) {
      const rows = await loadFileChanges(app.db, side, keys, MOST_FOR_ONE_VERSION);
      const counts = new Map<string, number>();
      keys = [];
      for (const row of rows) {
        counts.set(row[side], (counts.get(row[side]) ?? 0) + 1);
        // What led to a base has been merged already.
        if (side === "after" || !bases.has(row.after)) names.add(nameOf(row));
        const next = side === "after" ? row.before : row.after;
        if (!seen.has(next)) keys.push(next);
        seen.add(next);
      }
      complete &&= [...counts.values()].every((count) => count < MOST_FOR_ONE_VERSION);
    }
  }
  await follow("after", results);
  if (onward) await follow("before", [...bases]);
  return {
    names: [...names].slice(0, LIMITS.foundAttempts),
    complete: complete && names.size <= LIMITS.foundAttempts,
  };
}

function loadRefused(app: App, projectId: string, files: SearchInput["results"]) {
  const keys = files.flatMap(({ path, version }) => refusedKeys(projectId, path, version));
  return loadFileChanges(app.db, "after", keys, MOST_REFUSALS_OF_ONE_FILE);
}

export async function searchAttempts(ctx: Ctx, input: SearchInput): Promise<SearchResult> {
  const { app } = ctx;
  const projectId = projectOf(ctx, input.project_id);
  const keysOf = (versions: SearchInput["bases"]) =>
    versions.map(({ path, version }) => versionKey(projectId, path, version));
  const { names: linked, complete } = await followChains(
    app,
    keysOf(input.results),
    new Set(keysOf(input.bases)),
    input.onward,
  );
  const refused = input.refusals ? await loadRefused(app, projectId, input.results) : [];
  // Where the answer is cut, it must not be at the refusals.
  const names = [
    ...new Set([...refused.map(nameOf).sort().reverse().slice(0, LIMITS.foundAttempts), ...linked]),
  ];

  // The index only leads to an attempt. What it changed, and what that counts for, is read from its run.
  const places = new Map(names.map((name, place) => [name, place]));
  const placeOf = ({ run, attempt }: RunAttempt) =>
    places.get(nameOf({ run_id: run.id, attempt: attempt.attempt })) ?? -1;
  const runs = await loadHeads(app.db, projectId, [...new Set(names.map((name) => name.slice(0, 36)))]);
  const all = runs.flatMap((run) => workOf(run).attempts.map((attempt) => ({ run, attempt })));
  let room = MOST_FILES;
  const attempts = all
    .filter((one) => placeOf(one) >= 0)
    .sort((left, right) => placeOf(left) - placeOf(right))
    .filter(({ attempt }) => {
      room -= attempt.files;
      return room >= 0;
    })
    .sort((left, right) => right.attempt.created_at.localeCompare(left.attempt.created_at));

  const standingOf = await readStandings(app, projectId, attempts);
  const items: FoundAttempt[] = [];
  for (const { run, attempt } of attempts) {
    const checkout = checkoutOf(run);
    const evidence = await app.bodies.read<Evidence>(run.id, attempt.evidence);
    if (!checkout) continue;
    items.push({
      ...{ run_id: run.id, attempt: attempt.attempt, url: `${app.url}/runs/${run.id}`, checkout },
      created_at: attempt.created_at,
      ...standingOf({ run, attempt }),
      signers: standingPasses(attempt.verdicts).map(({ by }) => by),
      caveats: caveatsOf(attempt, workOf(run)).map(({ phrase }) => phrase),
      checks: signedChecks(workOf(run), evidence, []),
      files: stepsOf(evidence.files),
    });
  }
  return { items, complete: complete && room >= 0 };
}
