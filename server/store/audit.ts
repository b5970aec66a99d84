import { v7 as uuid } from "uuid";
import type { AuditEntry } from "./generated/client";
import { type Sql, storable } from "./sql";

export type NewAuditEntry = Omit<AuditEntry, "id">;

/** A part of the commit. */
export function insertAudit(sql: Sql, entries: NewAuditEntry[]): string {
  const table = sql.table(entries, {
    id: ["uuid", () => uuid()],
    project_id: ["uuid", (entry) => entry.project_id],
    at: ["timestamptz", (entry) => entry.at],
    actor_id: ["text", (entry) => entry.actor_id],
    actor_name: ["text", (entry) => storable(entry.actor_name)],
    action: ["text", (entry) => entry.action],
    target: ["text", (entry) => entry.target],
    detail: ["text", (entry) => entry.detail],
  });
  return `INSERT INTO audit_entries (id, project_id, at, actor_id, actor_name, action, target, detail)
    SELECT new.* FROM head, ${table}`;
}
