import { type Ctx, notFound } from "./calls/caller";
import type { Change } from "./changes";
import type { StoredRun } from "./store/runs";

export type Waiting = {
  seconds: number | undefined;
  ready(stored: StoredRun): boolean;
  concerns?(change: Change): boolean;
  /** Reads the run as of `sequence` or later. */
  reload(sequence: number): Promise<StoredRun>;
};

/** A wait outlives the check that admitted its caller. Links never wait. */
async function mayStillRead({ app, caller: { kind, id } }: Ctx, projectId: string): Promise<boolean> {
  if (kind !== "person") return (await app.access.key({ id })) !== null;
  return (await app.access.project(projectId)).members.some((member) => member.id === id);
}

/** Holds an answer until it is `ready`, the time is up, or the caller has gone. */
export async function waitUntil(ctx: Ctx, first: StoredRun, waiting: Waiting): Promise<StoredRun> {
  const { app, signal } = ctx;
  if (!waiting.seconds || waiting.ready(first)) return first;
  const { id } = first.state.run;
  let stored = first;
  // A commit may have landed since `first` was read.
  let newest = app.recentRuns.get(id)?.state.run.sequence ?? 0;
  let over = signal?.aborted ?? false;
  let wake = () => {};

  const unwatch = app.changes.watch(id, first.state.run.sequence, (change) => {
    if (waiting.concerns?.(change) === false) return;
    newest = Math.max(newest, change.sequence);
    wake();
  });
  const end = () => {
    over = true;
    wake();
  };
  const timer = setTimeout(end, waiting.seconds * 1000);
  signal?.addEventListener("abort", end);
  try {
    while (!over && !waiting.ready(stored)) {
      if (newest > stored.state.run.sequence) stored = await waiting.reload(newest);
      else
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
    }
    if (stored !== first && !(await mayStillRead(ctx, stored.state.run.project_id))) throw notFound("run");
    return stored;
  } finally {
    unwatch();
    clearTimeout(timer);
    signal?.removeEventListener("abort", end);
  }
}
