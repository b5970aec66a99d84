import type { Transaction } from "@/server/db/locks";
import { type AuditActor, recordAudit } from "./audit-log";

/** All of a person's, those in one project, or one. `why` ends the sentence in the audit log. */
export async function revokePersonalKeys(
  tx: Transaction,
  which: { person_id: string; project_id?: string; id?: string },
  actor: AuditActor,
  why: string,
): Promise<void> {
  const keys = await tx.agentKey.updateManyAndReturn({
    where: { ...which, revoked_at: null },
    data: { revoked_at: new Date() },
  });
  for (const { id, project_id, name, created_by } of keys) {
    const detail = `revoked the personal key ${name} of ${created_by}, ${why}`;
    await recordAudit(tx, [project_id], actor, { action: "key_revoked", target: id, detail });
  }
}
