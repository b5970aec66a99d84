import type { Invitation } from "@/server/db/generated/client";
import { lockProject, type Transaction } from "@/server/db/locks";
import type { App } from "@/server/engine/app";
import type { Ctx, Person } from "@/server/engine/calls/caller";
import { recordAudit } from "@/server/features/team/audit-log";
import { changeAccess } from "@/server/features/team/change-project";
import { sha256 } from "@/server/protocol/digest";
import { badField, forbid, RequestError, refuse } from "@/server/protocol/request-error";
import { type NewPerson, newUser } from "./people";

export function usedUp(): RequestError {
  return new RequestError(
    "forbidden",
    "This link is not valid, has expired or has been used. Sign in, or ask an admin for a new one.",
  );
}

const unexpired = () => ({ expires_at: { gt: new Date() } });

export function openInvitationsTo(tx: Transaction, email: string) {
  return tx.invitation.findMany({ where: { email, ...unexpired() } });
}

export async function requireInvitation(tx: Transaction, token: string) {
  const invitation = await tx.invitation.findUnique({
    where: { hash: sha256(token), ...unexpired() },
    include: { project: true },
  });
  if (!invitation) throw usedUp();
  return invitation;
}

/** Turns an invitation into a membership. False if it was used or revoked meanwhile. */
export async function redeem(
  tx: Transaction,
  { id, project_id, role, inviter_name }: Invitation,
  user: { id: string; name: string; email: string },
) {
  await lockProject(tx, project_id);
  if ((await tx.invitation.deleteMany({ where: { id } })).count === 0) return false;
  await tx.membership.create({ data: { project_id, user_id: user.id, role } });
  const detail = `joined as ${role} with ${user.email}, invited by ${inviter_name}`;
  await recordAudit(tx, [project_id], user, { action: "person_joined", target: user.id, detail });
  return true;
}

/** An account that exists is never touched: whoever made the invitation has seen its link too. */
export async function joinWithNewAccount(app: App, { token, ...person }: NewPerson & { token: string }) {
  const invitation = await requireInvitation(app.db.prisma, token);
  if (person.email !== invitation.email)
    throw badField(["email"], `This invitation is for ${invitation.email}.`);
  const { accounts, ...user } = await newUser(person);
  await app.db.prisma.$transaction(async (tx) => {
    if ((await tx.user.createMany({ data: user, skipDuplicates: true })).count === 0)
      refuse(`${user.email} has an account already. Sign in to it to join.`);
    await tx.account.create({ data: { ...accounts.create, userId: user.id } });
    if (!(await redeem(tx, invitation, user))) throw usedUp();
  });
  app.changes.signal("access");
}

/** It takes both the link and the account: an address alone proves nothing, since anyone may have typed it. */
export function joinAsSelf(ctx: Ctx<Person>, { token }: { token: string }) {
  return changeAccess(ctx, async (tx) => {
    const invitation = await requireInvitation(tx, token);
    if (invitation.email !== ctx.caller.email)
      forbid(`This invitation is for ${invitation.email}. Sign in with that address.`);
    if (!(await redeem(tx, invitation, ctx.caller))) throw usedUp();
    return { project_id: invitation.project_id };
  });
}
