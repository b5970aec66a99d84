import type { Readable, Writable } from "node:stream";

export type ExportFormat = "jsonl" | "markdown";

/** Told as work goes on. `total` is known only where counting is cheap. */
export type Progress = (step: { what: string; done: number; total?: number }) => void;

/** `log` and `body` are damage to the record itself. `row` is a copy that a replay can rebuild. */
export type Difference = { kind: "log" | "body" | "row"; what: string };
export type RunFinding = { run_id: string; differences: Difference[]; more: number; rebuilt: boolean };
export type Verified = { runs: number; events: number; findings: RunFinding[] };

export type BackupSummary = { created_at: string; version: string; runs: number; rows: number; jobs: number };
export type Restored = BackupSummary & {
  /** The secret here is the one that the backup's server had. */
  same_secret: boolean;
  /** Where the embedded database that was replaced now lies. */
  kept: string | null;
};

/**
 * What the operator's commands do. The server's code implements it, in a bundle of its own that runs in the
 * command's process, with the authority of the data folder or of DATABASE_URL and never of a key.
 */
export interface Operator {
  verify(options: { run?: string; rebuild?: boolean }, progress: Progress): Promise<Verified>;
  backup(to: Writable, progress: Progress): Promise<BackupSummary>;
  /** The file is read twice: to check it, then to load it. */
  restore(open: () => Readable, options: { replace?: boolean }, progress: Progress): Promise<Restored>;
  exportRun(id: string, format: ExportFormat, to: Writable, progress: Progress): Promise<void>;
  importRun(from: Readable, options: { project?: string }, progress: Progress): Promise<{ id: string }>;
}
