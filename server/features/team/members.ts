import type { Transaction } from "@/server/db/locks";
import { authorizeProject, type Ctx, notFound, type Person } from "@/server/engine/calls/caller";
import type { Role } from "@/server/protocol/actor";
import { refuse } from "@/server/protocol/request-error";
import { changeProject } from "./change-project";
import { revokePersonalKeys } from "./personal-keys";
import type { InProject } from "./wire";

type Target = InProject & { person_id: string };

export async function listMembers(ctx: Ctx, { project_id }: InProject) {
  authorizeProject(ctx, project_id);
  return { items: (await ctx.app.access.project(project_id)).members };
}

export function changeRole(ctx: Ctx<Person>, { role, ...target }: Target & { role: Role }) {
  return changeProject(ctx, target.project_id, async (tx, audit) => {
    const { user, role: was } = await setRole(tx, ctx.caller, target, role);
    const detail = `changed the role of ${user.email} from ${was} to ${role}`;
    if (was !== role) await audit("role_changed", user.id, detail);
    return { id: user.id, name: user.name, email: user.email, role };
  });
}

export function removeMember(ctx: Ctx<Person>, target: Target) {
  return changeProject(ctx, target.project_id, async (tx, audit) => {
    const { user } = await setRole(tx, ctx.caller, target, null);
    await tx.session.deleteMany({ where: { userId: user.id, user: { memberships: { none: {} } } } });
    await audit("person_removed", user.id, `removed ${user.email}`);
    return { id: user.id };
  });
}

/** Null removes the person. Returns the membership as it was. */
async function setRole(tx: Transaction, by: Person, { project_id, person_id }: Target, role: Role | null) {
  const members = await tx.membership.findMany({ where: { project_id }, include: { user: true } });
  const member = members.find(({ user_id }) => user_id === person_id);
  if (!member) throw notFound("person");
  if (role !== "admin" && !members.some((other) => other !== member && other.role === "admin"))
    refuse("A project needs an admin. Make someone else one first.");

  const where = { project_id, user_id: person_id };
  await (role ? tx.membership.updateMany({ where, data: { role } }) : tx.membership.deleteMany({ where }));
  // A link that a former admin kept would let them back in.
  if (role !== "admin") await tx.invitation.deleteMany({ where: { project_id, inviter_id: person_id } });
  if (role === null || role === "viewer") {
    const why = role ? "who is now a viewer" : "who was removed";
    await revokePersonalKeys(tx, { project_id, person_id }, by, why);
    // An item without an owner is in everyone's list.
    await tx.inboxItem.updateMany({
      where: { project_id, owner_id: person_id, closed_at: null },
      data: { owner_id: null },
    });
  }
  return member;
}
