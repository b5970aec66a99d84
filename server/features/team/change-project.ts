import { lockProject, type Transaction } from "@/server/db/locks";
import { authorizeProject, type Ctx, type Person } from "@/server/engine/calls/caller";
import { once } from "@/server/engine/calls/once";
import type { Role } from "@/server/protocol/actor";
import { recordAudit } from "./audit-log";
import type { AuditAction } from "./wire";

/** A write to people, keys or settings, which every cache then forgets. */
export async function changeAccess<Result>(
  ctx: Ctx,
  write: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  const result = await once(ctx, write);
  ctx.app.changes.signal("access");
  return result;
}

type Audit = (action: AuditAction, target: string, detail: string) => Promise<void>;

/** The same, under the project's lock. `audit` writes in the same transaction. */
export function changeProject<Result>(
  ctx: Ctx<Person>,
  project_id: string,
  write: (tx: Transaction, audit: Audit) => Promise<Result>,
): Promise<Result> {
  authorizeProject(ctx, project_id);
  const { caller } = ctx;
  return changeAccess(ctx, async (tx) => {
    await lockProject(tx, project_id);
    // The caller may have lost the role while waiting for the lock.
    const held = await tx.membership.findMany({ where: { project_id, user_id: caller.id } });
    const roles = new Map(held.map(({ role }) => [project_id, role as Role]));
    authorizeProject({ ...ctx, caller: { ...caller, roles } }, project_id);
    return write(tx, (action, target, detail) =>
      recordAudit(tx, [project_id], caller, { action, target, detail }),
    );
  });
}
