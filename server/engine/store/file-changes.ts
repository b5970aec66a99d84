import type { Reader } from "@/server/db/backend";
import { bytes, prepared, type Sql } from "@/server/db/sql";
import { sha256 } from "@/server/protocol/digest";
import type { Event } from "@/server/protocol/events";
import type { BodyRef } from "@/server/protocol/run/records";
import type { Evidence, FileVersion } from "@/server/protocol/work/evidence";
import { stepsOf } from "@/server/protocol/work/terms";

export type FileChangeRow = { run_id: string; attempt: number; before: string; after: string };
export type NewFileChange = Omit<FileChangeRow, "run_id">;

/** Rows are stored under these keys, so a change to one needs a migration. */
const keyOf = (...parts: unknown[]) => sha256(JSON.stringify(parts)).slice(0, 32);

export function versionKey(projectId: string, path: string, version: FileVersion | null): string {
  return keyOf(projectId, path, version?.mode, version?.id);
}

/** A refused file is found by its path, whatever it started from, and by its content, wherever that has moved. */
export function refusedKeys(projectId: string, path: string, version: FileVersion | null): string[] {
  return [path, ...(version ? [version.id] : [])].map((name) => keyOf(projectId, name));
}

/** For an attempt that a person has refused. */
export function refusedFiles(projectId: string, attempt: number, { files }: Evidence): NewFileChange[] {
  const keys = new Set(stepsOf(files).flatMap(({ path, after }) => refusedKeys(projectId, path, after)));
  return [...keys].map((key) => ({ attempt, before: key, after: key }));
}

/** Of the evidence that these events file. */
export function fileChangesIn(
  projectId: string,
  events: Event[],
  bodies: [BodyRef, Buffer][],
): NewFileChange[] {
  return events.flatMap((event) => {
    const body = event.type === "evidence_filed" && bodies.find(([ref]) => ref === event.submission.evidence);
    if (!body) return [];
    const { files }: Evidence = JSON.parse(body[1].toString());
    return stepsOf(files).map(({ path, before, after }) => ({
      attempt: event.submission.attempt,
      before: versionKey(projectId, path, before),
      after: versionKey(projectId, path, after),
    }));
  });
}

/** A part of the commit. */
export function insertFileChanges(sql: Sql, rows: NewFileChange[]): string {
  const table = sql.table(rows, {
    attempt: ["int", (row) => row.attempt],
    before: ["bytea", (row) => bytes(row.before)],
    after: ["bytea", (row) => bytes(row.after)],
  });
  return `INSERT INTO file_changes (run_id, attempt, before, after) SELECT head.id, new.* FROM head, ${table}
    ON CONFLICT DO NOTHING`;
}

/** For each key, the newest `most` changes that have it on this side. */
export function loadFileChanges(db: Reader, side: "before" | "after", keys: string[], most: number) {
  const text = `SELECT found.* FROM unnest($1::bytea[]) AS wanted(key), LATERAL (
      SELECT run_id, attempt, encode(before, 'hex') AS before, encode(after, 'hex') AS after FROM file_changes
      WHERE ${side} = wanted.key ORDER BY run_id DESC, attempt DESC LIMIT $2
    ) AS found`;
  return db.query<FileChangeRow>(prepared(text, [keys.map(bytes), most]));
}
