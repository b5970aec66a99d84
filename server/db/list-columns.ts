import { progressOf } from "@/server/protocol/run/progress";
import type { Run } from "@/server/protocol/run/state";
import { checkoutOf } from "@/server/protocol/work/state";
import { storable } from "./sql";

// The columns of a run's row that lists filter by. A change to how they are made needs a migration.

/** Two of these fit in one entry of an index. */
const LONGEST_NAME = 300;
const WITH_SCHEME = /^[\w+.-]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?\/(.*)/s;
/** `user@host:path`. One letter before the colon is a drive. */
const LIKE_SCP = /^(?:[^/\\@]*@)?([^/\\:@]{2,}):(?!\/\/)\/?(.*)/s;

export const indexable = (name: string) => storable(name.slice(0, LONGEST_NAME)).toWellFormed();

/** One name for a remote, whether it was cloned over SSH or HTTPS. A folder keeps its path. */
export function repositoryName(address: string): string {
  const [, host, path] = WITH_SCHEME.exec(address) ?? LIKE_SCP.exec(address) ?? [];
  return indexable(host ? `${host.toLowerCase()}/${path?.replace(/(?:\.git)?\/?$/, "")}` : address);
}

export function placeOf(run: Run): { repository: string | null; branch: string | null } {
  const { repository, branch } = checkoutOf(run) ??
    run.planned_in ?? { repository: run.repository, branch: null };
  return {
    repository: repository ? repositoryName(repository) : null,
    branch: branch ? indexable(branch) : null,
  };
}

export const listColumns = (run: Run) => ({ progress: progressOf(run).progress, ...placeOf(run) });
