import { v7 as uuid } from "uuid";
import type { InProject } from "@/server/protocol/wire/team";
import { type Ctx, type Person, projectOf } from "@/server/services/context";
import { recordAudit } from "@/server/store/audit-log";
import { changeAccess, changeProject } from "./change-project";

/** An admin of any project may start another, and is its first admin. */
export function createProject(ctx: Ctx<Person>, { name }: { name: string }) {
  projectOf(ctx);
  const id = uuid();
  const role = "admin" as const;
  return changeAccess(ctx, async (tx) => {
    await tx.project.create({
      data: { id, name, memberships: { create: { user_id: ctx.caller.id, role } } },
    });
    await recordAudit(tx, [id], ctx.caller, {
      action: "project_created",
      target: id,
      detail: `created the project ${name}`,
    });
    return { id, name, role };
  });
}

export function renameProject(ctx: Ctx<Person>, { project_id: id, name }: InProject & { name: string }) {
  return changeProject(ctx, id, async (tx, audit) => {
    const before = await tx.project.findUniqueOrThrow({ where: { id } });
    if (before.name !== name) {
      await tx.project.update({ where: { id }, data: { name } });
      await audit({
        action: "project_renamed",
        target: id,
        detail: `renamed the project from ${before.name} to ${name}`,
      });
    }
    return { id, name, role: "admin" as const };
  });
}
