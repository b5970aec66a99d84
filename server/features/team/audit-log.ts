import { v7 as uuid } from "uuid";
import type { Transaction } from "@/server/db/locks";
import { storable } from "@/server/db/sql";
import type { AuditAction } from "./wire";

export type AuditActor = { id: string | null; name: string };
/** `detail` follows the actor's name in a sentence, and never holds an agent's text or a secret. */
export type AuditEntry = { action: AuditAction; target: string | null; detail: string };

/** For what happens outside any run. A run's entries are a part of its commit. */
export async function recordAudit(
  tx: Transaction,
  projectIds: (string | null)[],
  actor: AuditActor,
  entry: AuditEntry,
) {
  const row = {
    ...entry,
    detail: storable(entry.detail),
    at: new Date(),
    actor_id: actor.id,
    actor_name: actor.name,
  };
  await tx.auditEntry.createMany({
    data: projectIds.map((project_id) => ({ ...row, id: uuid(), project_id })),
  });
}

/** What concerns an account is shown to the admins of the projects that it reaches at that moment, and no others. */
export async function recordForAccount(
  tx: Transaction,
  userId: string,
  action: AuditAction,
  detail: string,
  actor?: AuditActor,
) {
  const user = await tx.user.findUniqueOrThrow({ where: { id: userId }, include: { memberships: true } });
  const projectIds = user.memberships.map(({ project_id }) => project_id);
  const entry = { action, target: userId, detail };
  await recordAudit(tx, projectIds.length > 0 ? projectIds : [null], actor ?? user, entry);
}
