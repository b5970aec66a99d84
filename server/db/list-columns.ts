import { progressOf } from "@/server/protocol/run/progress";
import type { Run } from "@/server/protocol/run/state";
import { remoteName } from "@/server/protocol/work/remote-name";
import { checkoutOf, workOf } from "@/server/protocol/work/state";
import { storable } from "./sql";

// The columns of a run's row that lists filter by. A change to how they are made needs a migration.

/** Two of these fit in one entry of an index. */
const LONGEST_NAME = 300;

export const indexable = (name: string) => storable(name.slice(0, LONGEST_NAME)).toWellFormed();

export const repositoryName = (address: string) => indexable(remoteName(address));

export function placeOf(run: Run): { repository: string | null; branch: string | null } {
  const { repository, branch } = checkoutOf(run) ??
    run.planned_in ?? { repository: run.repository, branch: null };
  // An agent often makes its branch after the work has started.
  const latest = workOf(run).attempts.at(-1)?.branch ?? branch;
  return {
    repository: repository ? repositoryName(repository) : null,
    branch: latest ? indexable(latest) : null,
  };
}

export const listColumns = (run: Run) => ({ progress: progressOf(run).progress, ...placeOf(run) });
