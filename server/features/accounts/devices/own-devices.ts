import type { AgentKey, Project } from "@/server/db/generated/client";
import { type Ctx, type KeyHolder, notFound, type Person, personBehind } from "@/server/engine/calls/caller";
import { changeAccess } from "@/server/features/team/change-project";
import { revokePersonalKeys } from "@/server/features/team/personal-keys";
import type { DeviceView } from "@/server/features/team/wire";
import { isUuid } from "@/server/protocol/ids";
import { refuse } from "@/server/protocol/request-error";

export function deviceView({ id, name, project, created_at }: AgentKey & { project: Project }): DeviceView {
  return { id, name, project: { id: project.id, name: project.name }, created_at: created_at.toISOString() };
}

export async function listDevices({ app, caller }: Ctx<Person>) {
  const keys = await app.db.prisma.agentKey.findMany({
    where: { project_id: { in: [...caller.roles.keys()] }, person_id: caller.id, revoked_at: null },
    include: { project: true },
    orderBy: { id: "desc" },
  });
  return { items: keys.map(deviceView) };
}

export function revokeDevice(ctx: Ctx<Person>, { key_id: id }: { key_id: string }) {
  const { caller } = ctx;
  return changeAccess(ctx, async (tx) => {
    const own = { id, person_id: caller.id };
    if (!isUuid(id) || !(await tx.agentKey.findUnique({ where: own }))) throw notFound("device");
    await revokePersonalKeys(tx, own, caller, "from their account");
    return { id };
  });
}

/** The one change to a key that a key can make: ending itself. */
export async function logOut(ctx: Ctx<KeyHolder>) {
  const { id, project_id } = ctx.caller;
  const person = personBehind(ctx.caller, await ctx.app.access.project(project_id));
  if (!person) refuse("Only a key from `countersign login` can log out. An admin revokes any other.");
  await changeAccess(ctx, (tx) =>
    revokePersonalKeys(tx, { id, person_id: person.id }, person, "by logging out on the device"),
  );
  return { id };
}
