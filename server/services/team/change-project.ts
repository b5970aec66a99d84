import type { Role } from "@/server/protocol/actor";
import { admitToProject, type Ctx, type Person } from "@/server/services/context";
import { once } from "@/server/services/once";
import { type Deed, recordAudit } from "@/server/store/audit-log";
import { lockProject, type Transaction } from "@/server/store/locks";

/** A write to people, keys or settings, which every cache then forgets. */
export async function changeAccess<Result>(
  ctx: Ctx,
  write: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  const result = await once(ctx, write);
  ctx.app.changes.signal("access");
  return result;
}

/** The same within one project, taking turns with its other changes. `audit` writes in the same transaction. */
export function changeProject<Result>(
  ctx: Ctx<Person>,
  project_id: string,
  write: (tx: Transaction, audit: (deed: Deed) => Promise<void>) => Promise<Result>,
): Promise<Result> {
  admitToProject(ctx, project_id);
  const { caller } = ctx;
  return changeAccess(ctx, async (tx) => {
    await lockProject(tx, project_id);
    // The caller may have lost the role while waiting for the lock.
    const held = await tx.membership.findMany({ where: { project_id, user_id: caller.id } });
    const roles = new Map(held.map(({ role }) => [project_id, role as Role]));
    admitToProject({ ...ctx, caller: { ...caller, roles } }, project_id);
    return write(tx, (deed) => recordAudit(tx, [project_id], caller, deed));
  });
}
