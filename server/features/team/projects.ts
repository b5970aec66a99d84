import { v7 as uuid } from "uuid";
import { type Ctx, type Person, projectOf } from "@/server/engine/calls/caller";
import { recordAudit } from "./audit-log";
import { changeAccess, changeProject } from "./change-project";
import type { InProject } from "./wire";

export function listProjects({ app, caller }: Ctx<Person>) {
  return Promise.all(
    [...caller.roles].map(async ([id, role]) => ({ id, role, name: (await app.access.project(id)).name })),
  );
}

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
      await audit("project_renamed", id, `renamed the project from ${before.name} to ${name}`);
    }
    return { id, name, role: "admin" as const };
  });
}
