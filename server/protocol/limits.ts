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
  /** A model's reply, with any thinking in front of it. */
  replyBytes: MB,
  /** Of a reply in free text. */
  replyLines: 20_000,
  /** Of a reply in JSON, keys included. */
  replyValues: 100_000,
  findingsInReply: 200,
  /** Enough to answer every finding of `reviewRounds` rounds. */
  earlierInReply: 5000,
  /** What one review adds to the ledger: its summary, findings and notes together. */
  ledgerCharacters: 200_000,
  /** Of one change. More goes to a person. */
  diffBytes: 4 * MB,
  changedFiles: 10_000,
  /** Of one run. */
  checks: 20,
  commandCharacters: 1000,
  /** Of one check: the start and the end of what it printed. */
  outputCharacters: 12_000,
  signs: 200,
  /** With one decision. */
  comments: 200,
  directions: 500,
  checklistItems: 30,
  inheritedRuns: 20,
  ownersFrom: 100,
  /** Of one search for attempts: the versions of files that it names, and the attempts that it finds. */
  searchedVersions: 50_000,
  foundAttempts: 1000,
} as const;
