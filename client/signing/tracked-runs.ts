import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Baseline } from "@/client/evidence/baseline";
import type { Checkout } from "@/client/evidence/checkout";
import { readJsonFile, writeJsonFile } from "@/local/json-file";
import { isUuid } from "@/server/protocol/ids";

/** What this machine remembers of a run in one checkout. It signs nothing. */
export type TrackedRun = {
  id: string;
  baseline: Baseline;
  /** Those that were allowed at the approval. The list names them to the server, and permits none to run. */
  checks: string[];
  inherits: string[];
  /** The user has accepted the plan, or there was none. */
  started?: boolean;
  /** A later run has taken over its unsigned work. */
  handed_on?: boolean;
  /** Set once the run is known to have ended. Whatever was signed has left the baseline by then. */
  ended?: { refused: boolean };
  /** How it stood before its signature, to go back to if that is revoked. */
  unsigned?: Pick<TrackedRun, "baseline" | "inherits"> & { revocations: number };
  /** Its signature was revoked. */
  revoked?: boolean;
  /** What it is compared with, where that is not the working folder. */
  ref?: string;
  /** The revision of the plan with which `review` took its base. */
  revision?: number;
  /** Attempts that the run before has spent on the same work. */
  carried?: number;
  /** The digest of the request that `finish` started it with. */
  request?: string;
  /** The coding session whose plan it is, and that plan's digest. */
  offered?: { conversation: string; plan: string };
};

const folderOf = ({ storage }: Checkout) => join(storage, "runs");
const fileOf = (checkout: Checkout, id: string) => join(folderOf(checkout), `${id}.json`);

export function readTracked(checkout: Checkout, id: string): TrackedRun | undefined {
  return isUuid(id) ? readJsonFile<TrackedRun>(fileOf(checkout, id)) : undefined;
}

export function saveTracked(checkout: Checkout, tracked: TrackedRun): TrackedRun {
  // The id comes from the server, and becomes a file's name.
  if (!isUuid(tracked.id)) throw new Error("The server gave a run an id that is no UUID.");
  writeJsonFile(fileOf(checkout, tracked.id), tracked);
  return tracked;
}

export function forgetTracked(checkout: Checkout, { id }: TrackedRun): void {
  rmSync(fileOf(checkout, id), { force: true });
}

/** Newest first, since ids are ordered by time. */
export function trackedRuns(checkout: Checkout): TrackedRun[] {
  const names = existsSync(folderOf(checkout)) ? readdirSync(folderOf(checkout)) : [];
  return names
    .sort()
    .reverse()
    .flatMap((name) => readTracked(checkout, name.replace(/\.json$/, "")) ?? []);
}
