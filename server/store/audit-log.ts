import { v7 as uuid } from "uuid";
import type { AuditAction } from "@/server/protocol/wire/team";
import type { Transaction } from "./locks";
import { storable } from "./sql";

export type AuditActor = { id: string | null; name: string };
/** `detail` follows the actor's name in a sentence, and never holds an agent's text or a secret. */
export type Deed = { action: AuditAction; target: string | null; detail: string };

/** For what happens outside any run. A run's entries are a part of its commit. */
export async function recordAudit(
  tx: Transaction,
  projectIds: (string | null)[],
  actor: AuditActor,
  deed: Deed,
) {
  const entry = {
    ...deed,
    detail: storable(deed.detail),
    at: new Date(),
    actor_id: actor.id,
    actor_name: actor.name,
  };
  await tx.auditEntry.createMany({
    data: projectIds.map((project_id) => ({ ...entry, id: uuid(), project_id })),
  });
}

/** What concerns an account is shown to the admins of the projects that it reaches at that moment, and no others. */
export async function recordForAccount(
  tx: Transaction,
  userId: string,
  deed: Omit<Deed, "target">,
  actor?: AuditActor,
) {
  const user = await tx.user.findUniqueOrThrow({ where: { id: userId }, include: { memberships: true } });
  const projectIds = user.memberships.map(({ project_id }) => project_id);
  await recordAudit(tx, projectIds.length > 0 ? projectIds : [null], actor ?? user, {
    ...deed,
    target: userId,
  });
}
