import { betterAuth } from "better-auth";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { lockUser } from "@/server/db/locks";
import { type App, perServer } from "@/server/engine/app";
import { recordForAccount } from "@/server/features/team/audit-log";
import { revokePersonalKeys } from "@/server/features/team/personal-keys";
import { Name } from "@/server/features/team/wire";
import { RequestError } from "@/server/protocol/request-error";
import { authOptions } from "./auth-options";
import { openInvitationsTo, redeem } from "./join";
import { replacePassword } from "./people";

export const OIDC = "oidc";

/** Apart from passwords and sessions, and made on first use: a provider that hangs must not hold those up. */
export const singleSignOn = perServer((app) => {
  const { env, db } = app;
  const issuer = env.COUNTERSIGN_OIDC_ISSUER?.replace(/\/$/, "");
  if (!issuer)
    throw new RequestError("not_found", "Single sign-on is not set up. Set COUNTERSIGN_OIDC_ISSUER.");
  const provider = genericOAuth({
    config: [
      {
        providerId: OIDC,
        discoveryUrl: `${issuer}/.well-known/openid-configuration`,
        clientId: env.COUNTERSIGN_OIDC_CLIENT_ID ?? "",
        clientSecret: env.COUNTERSIGN_OIDC_CLIENT_SECRET,
        scopes: ["openid", "email", "profile"],
        requireIdTokenVerification: true,
        // A subject is unique only within its issuer, which the operator may change.
        accountSubject: ({ profile }) => (profile.sub ? `${issuer} ${profile.sub}` : ""),
        mapProfileToUser: ({ name, email }) => ({ name: Name.safeParse(name).data ?? email ?? "" }),
      },
    ],
  });

  return betterAuth({
    ...authOptions(app),
    plugins: [provider],
    onAPIError: { errorURL: `${app.url}/sign-in` },
    account: {
      // In a cookie, so that starting a sign-in writes nothing.
      storeStateStrategy: "cookie",
      updateAccountOnSignIn: false,
      // `claimAccount` makes linking to an address that nobody had verified safe.
      accountLinking: { requireLocalEmailVerified: false },
    },
    user: {
      async validateUserInfo({ user: { id, email, emailVerified }, source: { action } }) {
        if (action === "sign-in") return;
        if (!email || !emailVerified) return { error: "email_not_verified" };
        if (action === "link-account" && id) return claimAccount(app, id, issuer);
        if ((await openInvitationsTo(db.prisma, email)).length === 0) return { error: "not_invited" };
      },
    },
    databaseHooks: {
      // The provider's tokens are never used again, so they are not kept.
      account: {
        create: { before: async () => ({ data: { accessToken: null, refreshToken: null, idToken: null } }) },
      },
      user: {
        create: {
          async after(user) {
            for (const invitation of await openInvitationsTo(db.prisma, user.email)) {
              await db.prisma.$transaction((tx) => redeem(tx, invitation, user));
            }
          },
        },
      },
      session: {
        create: {
          async after({ userId, ipAddress }) {
            const detail = `signed in with ${env.COUNTERSIGN_OIDC_NAME} from ${ipAddress}`;
            await recordForAccount(db.prisma, userId, "signed_in", detail);
            app.changes.signal("access");
          },
        },
      },
    },
  });
});

/**
 * Any admin can open their own invitation and so make an account under someone else's address. When the address's
 * owner arrives, that account's password, sessions and keys end, before it can reach any project of the owner's.
 */
function claimAccount(app: App, userId: string, issuer: string) {
  return app.db.prisma.$transaction(async (tx) => {
    await lockUser(tx, userId);
    const user = await tx.user.findUniqueOrThrow({ where: { id: userId }, include: { accounts: true } });
    // The provider has given the address to someone else.
    if (user.accounts.some(({ accountId }) => accountId.startsWith(`${issuer} `)))
      return { error: "other_identity" };
    if (!user.emailVerified) {
      await revokePersonalKeys(tx, { person_id: userId }, user, "by taking the account over");
      await replacePassword(tx, userId, null);
    }
    const detail = `linked their account to ${app.env.COUNTERSIGN_OIDC_NAME}${user.emailVerified ? "" : ", which ended its password"}`;
    await recordForAccount(tx, userId, "account_linked", detail);
  });
}
