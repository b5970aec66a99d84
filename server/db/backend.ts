import type pg from "pg";

export type Statement = { name?: string; text: string; values?: unknown[] };

/** What differs between the embedded database and a PostgreSQL server. */
export interface Backend {
  kind: "embedded" | "server";
  /** On the embedded database it has one connection: while you hold it, every other query waits. */
  pool: pg.Pool;
  /** Lets one replica at a time do `work`, which may use the pool. Not re-entrant. */
  withStartupLock<T>(work: () => Promise<T>): Promise<T>;
  /** Throws a Refusal when the disk is nearly full. */
  assertWritable(): void;
  /** Drives the embedded database's upkeep. */
  countCommit(): void;
  /** Hears other replicas. Messages sent while it reconnects are lost. The embedded database has none. */
  listen(channel: string, onMessage: (payload: string) => void): Promise<void>;
  /** How many servers, other than this process, are using the database. */
  countServers(): Promise<number>;
  close(): Promise<void>;
}

export type Reader = {
  /** A statement with a name is prepared once per connection. */
  query<Row>(statement: Statement): Promise<Row[]>;
};

/** Another process owns the embedded database. */
export class FolderInUse extends Error {}
