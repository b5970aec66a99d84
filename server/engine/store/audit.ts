import { v7 as uuid } from "uuid";
import type { AuditEntry as AuditRow } from "@/server/db/generated/client";
import { type Sql, storable } from "@/server/db/sql";
import type { CommandResult } from "@/server/protocol/command";
import { describeEvent } from "@/server/protocol/events";

export type NewAuditRow = Omit<AuditRow, "id">;

/** A part of the commit. */
export function insertAudit(sql: Sql, entries: NewAuditRow[]): string {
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

/** One entry for what a person's command did; the run's own events hold the rest. */
export function auditOf({ state: { run }, events }: CommandResult): NewAuditRow[] {
  const cause = events.find(({ type }) => type === "decision_made") ?? events[0];
  if (cause?.actor.kind !== "person") return [];
  const { actor, at, type: action } = cause;
  const entry = { project_id: run.project_id, target: run.id, action, detail: describeEvent(cause) };
  return [{ ...entry, at: new Date(at), actor_id: actor.id, actor_name: actor.name }];
}
