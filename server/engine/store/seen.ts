import type { Database } from "@/server/db/database";
import { prepared } from "@/server/db/sql";
import { log } from "@/server/log";
import type { Run } from "@/server/protocol/run/state";
import type { StoredRun } from "./runs";

const FLUSH_MS = 200;
const RETRY_MS = 5000;

/**
 * Which version of each run an agent has been shown. Reads must stay cheap, so this is written in batches;
 * losing a batch only means that one repeat goes uncounted.
 */
export class SeenVersions {
  private readonly unwritten = new Map<string, Run>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly db: Database,
    private readonly onWritten: (runs: Run[]) => void,
  ) {}

  versionOf({ state, seen_version }: StoredRun): number {
    return Math.max(seen_version, this.unwritten.get(state.run.id)?.version ?? 0);
  }

  mark(stored: StoredRun): void {
    const { run } = stored.state;
    if (this.versionOf(stored) >= run.version) return;
    this.unwritten.set(run.id, run);
    this.flushIn(FLUSH_MS);
  }

  private flushIn(ms: number): void {
    this.timer ??= setTimeout(() => this.flush(), ms).unref();
  }

  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const runs = [...this.unwritten.values()];
    if (runs.length === 0) return;
    try {
      // SKIP LOCKED: two replicas' batches could otherwise deadlock, each holding a row that the other wants.
      const locked = await this.db.query<{ id: string }>(
        prepared(
          `WITH free AS (SELECT id FROM runs WHERE id = ANY($1::uuid[]) FOR NO KEY UPDATE SKIP LOCKED),
           marked AS (
             UPDATE runs SET seen_version = greatest(seen_version, seen.version)
             FROM unnest($1::uuid[], $2::int[]) AS seen(id, version) JOIN free USING (id) WHERE runs.id = seen.id)
           SELECT id FROM runs WHERE id = ANY($1::uuid[]) EXCEPT SELECT id FROM free`,
          [runs.map(({ id }) => id), runs.map(({ version }) => version)],
        ),
      );
      const skipped = new Set(locked.map(({ id }) => id));
      for (const run of runs) {
        if (!skipped.has(run.id) && this.unwritten.get(run.id) === run) this.unwritten.delete(run.id);
      }
      if (skipped.size > 0) this.flushIn(FLUSH_MS);
      this.onWritten(runs);
    } catch (error) {
      log.warn({ err: error }, "Could not note what agents have read");
      if (!this.db.pool.ending) this.flushIn(RETRY_MS);
    }
  }
}
