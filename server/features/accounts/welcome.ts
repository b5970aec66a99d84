import { recoveryClaim } from "@/local/recovery-token";
import type { App } from "@/server/engine/app";
import { invitationView } from "@/server/features/team/invitations";
import type { LinkView } from "@/server/features/team/wire";
import { createFirstAdmin, isFirstAdminToken } from "./first-start";
import { joinWithNewAccount, requireInvitation, usedUp } from "./join";
import { hasAdmin, type NewPerson } from "./people";
import { type PublicCtx, startRecovery } from "./recover";

export async function signInOptions(app: App) {
  const { COUNTERSIGN_OIDC_ISSUER: issuer, COUNTERSIGN_OIDC_NAME: name } = app.env;
  return { has_admin: await hasAdmin(app), single_sign_on: issuer ? name : null };
}

/** Says what a link to /welcome is for, without using it up. */
export async function describeLink(visit: PublicCtx, { token }: { token: string }): Promise<LinkView> {
  const { app, caller } = visit;
  if (recoveryClaim(token)) return { kind: "recovery", ...(await startRecovery(visit, token)) };
  if (await isFirstAdminToken(app, token)) return { kind: "first_admin" };
  const invitation = await requireInvitation(app.db.prisma, token);
  return {
    kind: "invitation",
    ...invitationView(invitation),
    project: invitation.project.name,
    has_account: (await app.db.prisma.user.count({ where: { email: invitation.email } })) > 0,
    signed_in: caller?.kind === "person" && caller.email === invitation.email,
  };
}

export async function createAccount(app: App, input: NewPerson & { token: string }) {
  if (!(await isFirstAdminToken(app, input.token))) await joinWithNewAccount(app, input);
  else if (!(await createFirstAdmin(app, input))) throw usedUp();
  return { email: input.email };
}
