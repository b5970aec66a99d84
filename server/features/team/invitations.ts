import { v7 as uuid } from "uuid";
import type { Invitation } from "@/server/db/generated/client";
import { authorizeProject, type Ctx, notFound, type Person } from "@/server/engine/calls/caller";
import { randomSecret } from "@/server/engine/secrets";
import type { Role } from "@/server/protocol/actor";
import { sha256 } from "@/server/protocol/digest";
import { isUuid } from "@/server/protocol/ids";
import { refuse } from "@/server/protocol/request-error";
import { changeProject } from "./change-project";
import type { InProject, InvitationView, InviteInput } from "./wire";

const DAY_MS = 86_400_000;

export function invitationView({ id, email, role, inviter_name, expires_at }: Invitation): InvitationView {
  return { id, email, role: role as Role, invited_by: inviter_name, expires_at: expires_at.toISOString() };
}

export async function listInvitations(ctx: Ctx<Person>, { project_id }: InProject) {
  authorizeProject(ctx, project_id);
  const rows = await ctx.app.db.prisma.invitation.findMany({
    where: { project_id },
    orderBy: { id: "desc" },
  });
  return { items: rows.map(invitationView) };
}

/** A new invitation replaces the project's earlier one to the same address. */
export async function invite(ctx: Ctx<Person>, { project_id, email, role, expires_in_days }: InviteInput) {
  const [id, token] = [uuid(), randomSecret()];
  const invitation = await changeProject(ctx, project_id, async (tx, audit) => {
    if (await tx.membership.findFirst({ where: { project_id, user: { email } } }))
      refuse(`${email} is in this project already. Change their role instead.`);
    await tx.invitation.deleteMany({ where: { project_id, email } });
    const row = await tx.invitation.create({
      data: {
        id,
        project_id,
        email,
        role,
        hash: sha256(token),
        inviter_id: ctx.caller.id,
        inviter_name: ctx.caller.name,
        expires_at: new Date(Date.now() + expires_in_days * DAY_MS),
      },
    });
    await audit("person_invited", id, `invited ${email} as ${role}`);
    return invitationView(row);
  });
  return { ...invitation, link: invitation.id === id ? `${ctx.app.url}/welcome#${token}` : null };
}

export function revokeInvitation(
  ctx: Ctx<Person>,
  { project_id, invitation_id: id }: InProject & { invitation_id: string },
) {
  return changeProject(ctx, project_id, async (tx, audit) => {
    const invitation = isUuid(id) && (await tx.invitation.findUnique({ where: { id, project_id } }));
    if (!invitation) throw notFound("invitation");
    await tx.invitation.delete({ where: { id } });
    await audit("invitation_revoked", id, `revoked the invitation of ${invitation.email}`);
    return { id };
  });
}
