const MB = 1024 * 1024;

export const LIMITS = {
  planBytes: 2 * MB,
  /** A report, a brief, an anchor or a context item. */
  documentBytes: MB,
  requestBytes: 16 * MB,
  jsonDepth: 64,
  waitSeconds: 50,
  pageSize: 1000,
  reviewRounds: 20,
  /** Reasons, rebuttals and comments are kept in the run's own row, so they stay short. */
  noteCharacters: 20_000,
} as const;
